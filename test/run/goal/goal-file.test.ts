import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseGoalFile, readGoalFile } from "../../../src/schema/goal/goal-file.ts";
import { UsageError } from "../../../src/util/errors.ts";
import { scratch } from "../../support/scratch.ts";

const CLEAN = `---
checks:
  - npm test
  - name: types
    run: npx tsc --noEmit
    timeout: 5m
allow_edit: [test/legacy/**]
budget:
  time: 8h
  cost: 20
---
Mend the café’s menu.

Keep the API.
`;
const MEANT = {
  objective: "Mend the café’s menu.\n\nKeep the API.",
  spec: {
    checks: [{ run: "npm test" }, { name: "types", run: "npx tsc --noEmit", timeout: 300 }],
    allow_edit: ["test/legacy/**"],
    budget: { time: 28_800, cost: 20 },
  },
};
const CRLF = CLEAN.replaceAll("\n", "\r\n");

const read = (content) => readGoalFile(join(scratch({ "GOAL.md": content }), "GOAL.md"), "GOAL.md");
const withMatter = (matter) => `---\n${matter}\n---\nMend it.\n`;

test.each([
  ["as it is", CLEAN],
  ["with a BOM", `\ufeff${CLEAN}`],
  ["with CRLF", CRLF],
  ["with CR alone", CLEAN.replaceAll("\n", "\r")],
  ["as UTF-16", Buffer.from(`\ufeff${CRLF}`, "utf16le")],
  ["as big-endian UTF-16", Buffer.from(`\ufeff${CRLF}`, "utf16le").swap16()],
  ["as UTF-16 with no BOM", Buffer.from(CRLF, "utf16le")],
  ["as Windows-1252", Buffer.from(CRLF.replace("’", "\x92"), "latin1")],
  ["with 8 hours and $20", CLEAN.replace("8h", "8 hours").replace("20", "$$20")],
  ["with tabs", CLEAN.replace("  time", "\ttime").replace("  cost", "\tcost")],
  [
    "with no-break spaces",
    CLEAN.replace(/^ +|(?<=[:-]) (?!-)/gm, (spaces) => "\u00a0".repeat(spaces.length)),
  ],
  ["with blank lines first, and spaces after the fences", `\n\n${CLEAN.replaceAll("---", "--- ")}`],
  ["with its fences turned into dashes", CLEAN.replaceAll("---", "—")],
  ["with its keys in another style", CLEAN.replace("allow_edit", "Allow-Edit").replace("checks", "Checks")],
  ["with two BOMs", `\ufeff\ufeff${CLEAN}`],
  ["with its front matter indented", CLEAN.replace(/^---.*---/s, (matter) => matter.replace(/^/gm, "  "))],
  ["with ---yaml as its first fence", CLEAN.replace("---", "---yaml")],
])("a goal file saved %s reads the same", (_, content) => {
  expect(read(content)).toEqual({ ...MEANT, isProse: false });
});

test("prose with a horizontal rule is all objective, and front matter may follow a title", () => {
  const prose = "Mend it.\n\n---\n\nNote: be careful.\n\n---";
  expect(read(prose)).toEqual({ objective: prose, spec: {}, isProse: true });
  expect(read(`# Title\n${withMatter("checks: make")}`)).toMatchObject({
    objective: "# Title\nMend it.",
    spec: { checks: [{ run: "make" }] },
  });
});

test.each(["Title\n---\n\n", "Intro\n\n---\n\nMore\n\n"])("front matter is found below %j", (above) => {
  expect(read(above + withMatter("checks: make"))).toMatchObject({
    objective: `${above}Mend it.`,
    spec: { checks: [{ run: "make" }] },
  });
});

test("a line of dashes inside a command does not close the front matter", () => {
  const { spec } = read(withMatter("setup: |\n  cat <<END\n  ---\n  END"));
  expect(spec.setup).toBe("cat <<END\n---\nEND");
});

test("front matter that the objective shows in a code block stays an example", () => {
  const prose = `Document this format:\n\`\`\`\n${withMatter("checks: make")}\`\`\``;
  expect(read(prose)).toEqual({ objective: prose, spec: {}, isProse: true });
});

test.each([
  ["chekcs: [a]", 'GOAL.md:2: "chekcs": unknown key. Did you mean "checks"?'],
  ["checks:\n  - run: a\n    timout: 5m", 'GOAL.md:4: "timout": unknown key. Did you mean "timeout"?'],
  ["setup: a\nbudget:\n  time: 8", 'GOAL.md:4: "time": expected a time with its unit'],
  ["budget:\n  steps: 2.000", /GOAL.md:3: 2.000 .* Write 2000 or 2\./],
  ["budget: { steps: 2,000 }", /GOAL.md:2: 2,000 .* Write 2000/],
  ["checks: a\nchecks: b", "GOAL.md:3: not valid YAML"],
  ["checks: a\nChecks: b", 'GOAL.md:3: "Checks"'],
  ["checks:\n  - echo done: yes", /GOAL.md:3: .*quotes/],
  ["checks:\n  - ! grep -r TODO src", /GOAL.md:3: .*quotes/],
  ["protect: [*.json]", /GOAL.md:2: .*quotes/],
  ["checks:\n  - run: a\n    metric: { at_most: 1, at_least: 0 }", "GOAL.md:4:"],
  ["checks:\n  npm test\n  npm run lint", /GOAL.md:2: YAML joins these lines/],
  ["checks:\n  * npm test", /GOAL.md:3: .*"- "/],
  ["checks:\n  - [ -f built ]", /GOAL.md:3: .*quotes/],
  ["protect: [“fixtures/**”]", /GOAL.md:2: .*curly quotes/],
  ["protect: a/**, b/**", /GOAL.md:2: .*expected one glob/],
  ["budget: 8h", /GOAL.md:2: .*keys such as time, cost/],
])("the mistake in %j is named with its line", (matter, message) => {
  expect(() => read(withMatter(matter))).toThrow(message);
});

test.each([
  ["is empty", "", "no objective"],
  [
    "never closes its front matter",
    "---\nchecks: a\nMend it.",
    "GOAL.md:1: the front matter is never closed",
  ],
  ["has keys with no fences", "checks: a\n\nMend it.", "GOAL.md:1: front matter needs a line of ---"],
  ["has them below a title", "# Title\n\nChecks:\n  - a\n\nMend it.", "GOAL.md:3: front matter needs"],
  ["has them below its prose", "Mend it.\n\nchecks:\n  - a", "GOAL.md:3: front matter needs"],
  ["has them in a code block", "```yaml\nchecks: a\n```\nMend it.", "GOAL.md:2: front matter needs"],
  ["has them in TOML", '+++\nchecks = ["a"]\n+++\nMend it.', "GOAL.md:2: front matter needs"],
  ["mistypes them below a title", `# Title\n${withMatter("chekcs: a")}`, 'Did you mean "checks"?'],
  ["is rich text", "{\\rtf1\\ansi Mend it.}", "rich text"],
  ["is a word processor's", Buffer.from("PK\x03\x04\x14\0\0\0"), "not a text file"],
  ["is over 1 MB", "a".repeat(2 ** 20 + 1), "limit of 1 MB"],
  [
    "has endless keys",
    withMatter(Array.from({ length: 50_000 }, (_, n) => `k${n}: 1`).join("\n")),
    "limit of 64 kB",
  ],
  ["nests 40 deep", withMatter(`checks: ${"[".repeat(40)}${"]".repeat(40)}`), "deeper than 32 levels"],
  [
    "nests 20,000 deep",
    withMatter(`checks: ${"[".repeat(20_000)}${"]".repeat(20_000)}`),
    "deeper than 32 levels",
  ],
  [
    "multiplies aliases",
    withMatter(`a: &a [x]\nb: &b [${"*a,".repeat(50)}]\nc: [${"*b,".repeat(50)}]`),
    "alias",
  ],
])("a file that %s is refused", (_, content, message) => {
  expect(() => read(content)).toThrow(UsageError);
  expect(() => read(content)).toThrow(message);
});

test("a folder or a missing file is refused by name", () => {
  expect(() => readGoalFile(scratch(), "a.md")).toThrow("a.md is not a file.");
  expect(() => readGoalFile(join(scratch(), "a.md"), "a.md")).toThrow("a.md does not exist.");
});

test("however a goal file is damaged, it is read or refused by name, and never crashes", () => {
  const noise = fc.constantFrom(
    ..."\n\t :-[]{},#&*!|>'\"%@?",
    "",
    "---\n",
    "null",
    "__proto__",
    "<<: ",
    "!!set ",
    "&a ",
    "*a",
  );
  const damage = fc.array(fc.tuple(fc.nat(CLEAN.length), fc.nat(8), noise), { minLength: 1, maxLength: 5 });
  const survives = (cuts) => {
    const text = cuts.reduce(
      (text, [at, length, put]) => text.slice(0, at) + put + text.slice(at + length),
      CLEAN,
    );
    try {
      return parseGoalFile(text, "GOAL.md").objective !== "";
    } catch (error) {
      return error instanceof UsageError && error.message.startsWith("GOAL.md");
    }
  };
  fc.assert(fc.property(damage, survives), { seed: 1, numRuns: 2000 });
});
