import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { FIX, RUN_TINY, TINY, world } from "../support/in-process.ts";
import { call, inOrder, phases, say, write } from "../support/script.ts";

const DONE = say("Done.");
const PLAN = say("1. Do it");
const CHANGELOG = write("CHANGELOG.md", "The answer is now 42.\n");
const draft = (path, content) =>
  call("propose_checks", { checks: [`sh ${path}`], files: [{ path, content }] });
const playing = ({ plan = [], act, ...options }) =>
  world({ review: true, script: phases({ plan: inOrder(plan, PLAN), act: inOrder(act, DONE) }), ...options });

test("a follow-up goes on with the same run, under its checks, to one diff, a new review and a new proof", async () => {
  const w = await playing({
    plan: [draft("new.sh", "grep -q 42 answer.txt"), PLAN, draft("log.sh", "test -f CHANGELOG.md")],
    act: [FIX, DONE, CHANGELOG],
  });
  await w.cli(...RUN_TINY);
  const before = w.server.requests.findLast(({ phase }) => phase === "act");
  const { run } = await w.status();
  const refused = await w.cli("say", "also add a changelog");
  expect(refused.stderr).toContain(`untildone resume ${run} --say 'also add a changelog'`);

  expect((await w.cli("resume", "--say", "also add a changelog")).exitCode).toBe(0);
  const receipt = JSON.parse(readFileSync(`${w.runFolder(run)}/receipt.json`, "utf8"));
  expect(receipt.goal.objective).toBe("make the answer right\n\nalso add a changelog");
  expect(receipt.results.map(({ name }) => name).sort()).toEqual(["sh check.sh", "sh log.sh", "sh new.sh"]);
  expect((await w.cli("diff")).stdout).toMatch(/CHANGELOG\.md[\s\S]*answer\.txt/);

  const [act, review] = w.server.requests.slice(-2);
  expect([act.text.startsWith(before.text), review.phase]).toEqual([true, "review"]);
  expect(review.system).toContain("also add a changelog");
});

test("a follow-up to a goal file is worked on, though the file's checks already pass", async () => {
  const files = { ...TINY, "goal.md": "---\nchecks: [sh check.sh]\n---\nFix it.\n" };
  const w = await playing({ files, act: [FIX, DONE, CHANGELOG] });
  await w.cli("run", "goal.md");
  const short = await w.cli("resume", "--say", "add a changelog", "--max-steps", "4");
  expect([short.exitCode, short.stdout]).toEqual([
    3,
    expect.stringContaining("yet to act on what you last said"),
  ]);
  expect([(await w.cli("resume", "--max-steps", "20")).exitCode, w.has("CHANGELOG.md")]).toEqual([0, true]);
});

test("a follow-up's draft must fail on the files that were proven, and may revise a test that it outdates", async () => {
  const w = await playing({
    plan: [
      draft("log.sh", "grep -q 42 CHANGELOG.md"),
      PLAN,
      draft("again.sh", "test -f CHANGELOG.md"),
      draft("log.sh", "grep -q 42 NEWS.md"),
    ],
    act: [FIX, CHANGELOG, DONE, call("bash", { command: "mv CHANGELOG.md NEWS.md" })],
  });
  await w.cli(...RUN_TINY);
  expect((await w.cli("resume", "--say", "call it NEWS.md")).exitCode).toBe(0);
  expect([w.has("again.sh"), w.read("log.sh")]).toEqual([false, "grep -q 42 NEWS.md"]);
  expect((await w.status()).checks.map(({ name }) => name)).toEqual(["sh check.sh", "sh log.sh"]);
});

test("a follow-up that only breaks things leaves the files as they were proven", async () => {
  const w = await playing({ act: [FIX, DONE, write("answer.txt", "0\n")] });
  await w.cli(...RUN_TINY);
  expect((await w.cli("resume", "--say", "tidy up", "--max-rounds", "2")).exitCode).toBe(3);
  expect(w.read("answer.txt")).toBe("42\n");
});

test("a chat after a goal does not become the run that diff and report mean", async () => {
  const w = await playing({ act: [FIX] });
  await w.cli(...RUN_TINY);
  const { run } = await w.status();
  await w.cli("exec", "what changed?");
  for (const command of ["diff", "report"])
    expect(JSON.parse((await w.cli(command, "--json")).stdout).run).toBe(run);
});
