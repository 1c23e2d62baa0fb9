import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/in-process.ts";
import { acting, rounds, write } from "../support/script.ts";

const SUITE = `import assert from "node:assert";
import { appendFileSync, readFileSync } from "node:fs";
import { test } from "node:test";
test("is slow", () => appendFileSync(process.env.RAN, "slow\\n"));
test("is fine", () => {});
test("answers", () => assert.equal(readFileSync("answer.txt", "utf8"), "42"));
`;

test("a slow suite's failing tests run first, and the whole suite before any score is kept", async () => {
  const answers = ["40", "39", "38", "42"].map((answer) => write("answer.txt", answer));
  const w = await world({
    files: { "a.test.mjs": SUITE, "answer.txt": "41" },
    script: acting(rounds(answers)),
  });
  const check = `RAN=${join(w.home, "ran")} node --test`;
  await w.cli("run", "answer", "--verify", check, "--max-rounds", "1");
  // The suite is made slow on the record, since a test must not wait for one that is.
  const { run } = await w.status();
  const journal = join(w.runFolder(run), "journal.jsonl");
  const lines = readFileSync(journal, "utf8").split("\n");
  const inRound = lines.slice(0, lines.findIndex((line) => line.includes('"act.finished"')) + 1);
  writeFileSync(journal, `${inRound.join("\n").replaceAll(/("passed":false,"seconds":)[\d.]+/g, "$1600")}\n`);
  const before = readFileSync(join(w.home, "ran"), "utf8");

  const resumed = await w.cli("resume", "--max-rounds", "9");
  expect(resumed.exitCode, resumed.all).toBe(0);
  const verified = (await w.events()).filter(({ type }) => type === "verify.finished");
  expect(verified.map(({ partial = false, judgement }) => [partial, judgement.kept])).toEqual([
    [true, false],
    [true, false],
    [false, true],
    [false, true],
  ]);
  expect(verified[1].results[0]).toMatchObject({
    summary: expect.stringContaining("others were not run"),
    digest: expect.stringContaining("39"),
    seconds: expect.not.closeTo(600),
  });
  expect(readFileSync(join(w.home, "ran"), "utf8")).toBe(before + "slow\n".repeat(3));
});
