import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { git } from "../support/files.ts";
import { FIX, RUN_TINY, until, world } from "../support/in-process.ts";
import { acting, bash, byAttempt, call, edit, inOrder, phases, say, write } from "../support/script.ts";
import { TINY } from "../support/world.ts";

const HANGS = acting([], { hang: true });
const outcomes = ({ attempts }) => attempts.map(({ status, kept }) => (kept ? `${status}!` : status));

test("the first attempt to be proven wins, and only its changes reach the workspace", async () => {
  let hasWritten = false;
  const noted = () => {
    hasWritten = true;
    return { hang: true };
  };
  const w = await world({
    files: { ...TINY, "notes.txt": "one\ntwo\nthree\nfour\nfive\n" },
    script: byAttempt({
      1: acting([write("stray.txt", "mine"), noted]),
      2: acting([
        bash("cat uncommitted.txt"),
        edit("notes.txt", "five", "FIVE"),
        async () => {
          await until(() => hasWritten);
          w.write({ "notes.txt": "ONE\ntwo\nthree\nfour\nfive\n" });
          return FIX;
        },
      ]),
      3: acting([call("report_blocked", { reason: "I need a password." })]),
    }),
  });
  w.write({ "uncommitted.txt": "the user's draft" });
  const ran = await w.cli(...RUN_TINY, "--attempts", "3");

  expect(ran.exitCode, ran.all).toBe(0);
  expect([w.read("answer.txt"), w.read("notes.txt")]).toEqual(["42\n", "ONE\ntwo\nthree\nfour\nFIVE\n"]);
  expect(w.has("stray.txt")).toBe(false);
  const status = await w.status();
  expect(outcomes(status).slice(0, 2)).toEqual(["stopped", "proven!"]);
  expect(ran.all).toMatch(/2 +scripted +proven, kept/);
  expect((await w.cli("recheck")).exitCode).toBe(0);

  const of = (attempt) => w.server.requests.filter((request) => request.attempt === attempt);
  expect(of(2).at(-1).text).toContain("the user's draft");
  expect(of(2).at(-1).text).not.toContain("stray.txt");
  expect(of(1)[0].text).toContain("most direct approach");
  expect(of(2)[0].text).toContain("underlying cause");

  const events = await w.events();
  expect(events.filter(({ type }) => type === "baseline.finished")).toHaveLength(1);
  const copies = events.filter(({ type }) => type === "attempt.copied").map(({ workspace }) => workspace);
  expect(new Set(copies).size).toBe(3);
  expect(copies.filter(existsSync)).toEqual([]);
  expect(
    String(git(w.dir, "branch", "--list"))
      .trim()
      .split("\n"),
  ).toHaveLength(1);
});

test("with no winner the best attempt's files are left, and restore brings out another's", async () => {
  const stop = call("report_blocked", { reason: "What now?" });
  const w = await world({
    git: false,
    script: byAttempt({
      1: acting([write("check.sh", "exit 0"), write("one.txt", ""), stop]),
      2: acting([write("two.txt", ""), stop]),
    }),
  });
  const ran = await w.cli(...RUN_TINY, "--verify", "test -f two.txt", "--attempts", "2");

  expect(await w.status(), ran.all).toMatchObject({
    status: "blocked",
    reason: expect.stringContaining("What now"),
  });
  expect(outcomes(await w.status())).toEqual(["blocked", "blocked!"]);
  expect([w.has("one.txt"), w.has("two.txt")]).toEqual([false, true]);
  await w.cli("restore", "--to", "attempt-1");
  expect([w.has("one.txt"), w.has("two.txt"), w.read("check.sh")]).toEqual([true, false, TINY["check.sh"]]);
});

test("attempts share one budget, even with their requests in flight together", async () => {
  let count = 0;
  const busy = acting([], async () => {
    await new Promise((resolve) => setTimeout(resolve, 30));
    return call("glob", { pattern: `${count++}` });
  });
  const w = await world({ script: busy });
  await w.cli(...RUN_TINY, "--attempts", "3", "--max-steps", "9");

  const status = await w.status();
  expect(status).toMatchObject({ status: "exhausted", spent: { steps: 9 } });
  expect(w.server.requests).toHaveLength(9);
  expect(status.attempts.reduce((sum, { spent }) => sum + spent.steps, 0)).toBe(8);
});

test("attempts share the drafted checks, each has its own model, and none may redraft", async () => {
  const draft = (run) => call("propose_checks", { checks: [{ run }] });
  const w = await world({
    script: byAttempt({
      0: phases({ plan: inOrder([draft("test -f docs.txt")], say("1. Write it")) }),
      1: HANGS,
      2: phases({
        plan: inOrder([draft("test -f x")], say("1. Go")),
        act: inOrder([FIX, write("docs.txt", "")]),
      }),
    }),
  });
  const ran = await w.cli(...RUN_TINY, "--attempt-with", "small", "--attempt-with", "large");

  expect(ran.exitCode, ran.all).toBe(0);
  expect((await w.status()).checks.map(({ name }) => name)).toEqual(["sh check.sh", "test -f docs.txt"]);
  const last = w.server.requests.findLast(({ attempt }) => attempt === 2);
  expect(last.body.model).toBe("large");
  expect(last.text).toContain("Several attempts share this goal's checks");
});

test("a finding against one attempt holds the others back too, unless it tests that attempt's own files", async () => {
  const finding = (run) => call("propose_checks", { checks: [{ run }] });
  let isFound = false;
  const w = await world({
    review: true,
    script: byAttempt({
      1: phases({
        act: inOrder([FIX, write("helper.txt", ""), say("Done.")], () => {
          isFound = true;
          return { hang: true };
        }),
        review: inOrder([finding("test -f docs.txt"), finding("test -s helper.txt")]),
      }),
      2: acting([() => until(() => isFound).then(() => FIX), say("Done."), write("docs.txt", "")]),
    }),
  });
  const ran = await w.cli(...RUN_TINY, "--attempts", "2");

  expect(ran.exitCode, ran.all).toBe(0);
  expect((await w.status()).checks.map(({ name }) => name)).toEqual(["sh check.sh", "test -f docs.txt"]);
  expect([w.has("docs.txt"), w.has("helper.txt")]).toEqual([true, false]);
});

test("a kill resumes every attempt with its files, and what the user says reaches all", async () => {
  let isResumed = false;
  const waiting = new Set();
  const attempt = (number, rest) =>
    acting([write(`${number}.txt`, "kept")], (request) => {
      waiting.add(number);
      return isResumed ? rest(request) : { hang: true };
    });
  const heard = (number) =>
    w.server.requests.some(({ attempt, text }) => attempt === number && text.includes("use tabs"));
  const w = await world({
    script: byAttempt({
      1: attempt(1, () => ({ hang: true })),
      2: attempt(2, inOrder([() => until(() => heard(1)).then(() => FIX)])),
    }),
  });
  const first = w.spawn(...RUN_TINY, "--attempts", "2");
  await until(() => waiting.size === 2);
  expect(outcomes(await w.status())).toEqual(["working", "working"]);
  first.kill("SIGKILL");
  await first;
  await w.cli("say", "use tabs");
  isResumed = true;
  const ran = await w.cli("resume");

  expect(ran.exitCode, ran.all).toBe(0);
  expect([heard(1), heard(2)]).toEqual([true, true]);
  expect([w.has("1.txt"), w.read("2.txt")]).toEqual([false, "kept"]);
  const copies = (await w.events()).filter(({ type }) => type === "attempt.copied");
  expect(copies.map(({ workspace }) => workspace).filter(existsSync)).toEqual([]);
});

test("if every attempt fails, the run does, and a resume tries them all again", async () => {
  let hasKey = false;
  const refused = (script) => (request) => (hasKey ? script(request) : { status: 401 });
  const w = await world({ script: byAttempt({ 1: refused(HANGS), 2: refused(acting([FIX])) }) });
  w.write({ "goal.md": "---\nchecks: [sh check.sh]\n---\nMake the answer right.\n" });
  expect((await w.cli("run", "goal.md", "--attempts", "2")).all).toContain("Every attempt failed");
  hasKey = true;
  expect((await w.cli("resume")).exitCode).toBe(0);
  expect(outcomes(await w.status())).toEqual(["stopped", "proven!"]);
});

test("in the sandbox an attempt has the project's dependencies, and cannot write to the user's folder", async () => {
  const w = await world({
    sandbox: true,
    files: {
      ...TINY,
      ".gitignore": "node_modules\n",
      "package.json": "{}",
      "node_modules/dep/answer": "42\n",
    },
    script: byAttempt({
      1: HANGS,
      2: acting([() => bash(`touch ${w.dir}/escaped; cp node_modules/dep/answer answer.txt`)]),
    }),
  });
  const ran = await w.cli(...RUN_TINY, "--attempts", "2");
  expect(ran.exitCode, ran.all).toBe(0);
  expect([w.read("answer.txt"), w.has("escaped")]).toEqual(["42\n", false]);
});
