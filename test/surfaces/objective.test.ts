import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { goalSourceOf } from "../../src/schema/goal/source.ts";
import { splitFlags } from "../../src/surfaces/chat/commands/goal-flags.ts";
import { createProgram } from "../../src/surfaces/cli/program.ts";
import { refuseMistypedFlags } from "../../src/surfaces/flags/mistyped.ts";

const run = createProgram().commands.find((command) => command.name() === "run");

const PROSE = [
  "add a --json flag to the list command",
  "make the output of list valid with --json",
  "update README.md",
  "make --max-depth 3 stop at the third level",
  "fix the parser — yes, all of it",
  "add a `--max-cost 3` example to the docs",
  "add a --progress bar",
  "add a --model option",
  "show a --comment in the log",
  "set max_tokens=4096",
];

describe("on the command line", () => {
  test.for([
    [["fix it", "—max-cost", "3"], "--max-cost"],
    [["fix it", "–max–cost=3"], "--max-cost"],
    [["fix it", "−−detach"], "--detach"],
    [["fix it", "—verfy", "npm test"], "--verify"],
    [["fix it", "max-cost", "3"], "--max-cost"],
    [["fix it —max-time 2h and be quick"], "--max-time"],
    [["fix it --max-cost $3"], "--max-cost"],
    [["fix it", "—budget", "3"], "two plain hyphens"],
  ])("a mistyped flag is refused, and named: %j", ([parts, advice]) => {
    expect(() => refuseMistypedFlags(parts, run)).toThrow(advice);
  });

  test.for([...PROSE, "document the --verify flag"])("prose is left alone: %s", (objective) => {
    expect(() => refuseMistypedFlags([objective], run)).not.toThrow();
  });
});

describe("after /goal", () => {
  test.for([
    ["fix it —max-cost 3", "Type it as --max-cost"],
    ["fix it -max-cost 3 --yes", "Type it as --max-cost"],
    ["fix it --max-cots 3", "Type it as --max-cost"],
    ["fix it --max_cost=3", "Type it as --max-cost"],
    ['fix it --verfy "npm test"', "Type it as --verify"],
    ["fix it --max-turns 3", "looks like a flag"],
    ["fix it --sandbox off", "does not take --sandbox"],
    ["fix it --model acme/large", "does not take --model"],
  ])("a mistyped flag is refused, and named: %s", ([typed, advice]) => {
    expect(() => splitFlags(typed)).toThrow(advice);
  });

  test.for(PROSE)("prose is left alone, and the flags after it are read: %s", (objective) => {
    const { words, terms } = splitFlags(`${objective} --max-cost 3`);
    expect([words, terms.overrides.budget]).toEqual([objective, { cost: 3 }]);
  });
});

test("a file's name alone is a goal file or an error, and a sentence is an objective", () => {
  const here = mkdtempSync(join(tmpdir(), "objective-"));
  onTestFinished(() => rmSync(here, { recursive: true }));
  for (const name of ["goal.txt", "my goal.md", "README.md", "spec.pdf"])
    writeFileSync(join(here, name), "x");

  for (const file of ["goal.txt", "my goal.md"]) expect(goalSourceOf(here, file)).toEqual({ file });
  for (const objective of ["update README.md", "README.md/is wrong", "long ".repeat(2000)])
    expect(goalSourceOf(here, objective)).toEqual({ objective });
  expect(() => goalSourceOf(here, "spec.pdf")).toThrow("ends in .md or .txt");
  for (const missing of ["gaol.txt", "GOAL.md", "./other goal.md"])
    expect(() => goalSourceOf(here, missing)).toThrow("does not exist");
});
