import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { git } from "../support/files.ts";
import { FIX, RUN_TINY, until, world } from "../support/in-process.ts";
import { acting, bash, byAttempt, call, edit, inOrder, phases, say, write } from "../support/script.ts";
import { TINY } from "../support/world.ts";

const HANGS = acting([], { hang: true });
const BLOCKED = call("report_blocked", { reason: "What now?" });
const goal = (matter) => `---\n${matter}\n---\nDo it.\n`;
const TWO_FILES = { "goal.md": goal("checks: [test -f a, test -f b]"), "notes.txt": "old\n" };
/** A round that gets further, and then one that loses it and ends the work. */
const upAndDown = () => [write("a", ""), say("Half."), bash("rm a"), BLOCKED];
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

  await w.cli("restore", "--to", "attempt-1");
  expect(w.read("stray.txt")).toBe("mine");
});

test("an attempt that only cheats stalls and drops out, and the other still wins", async () => {
  const w = await world({
    script: byAttempt({
      1: acting([bash("echo true > check.sh")]),
      2: acting([
        () => until(async () => (await w.status()).attempts[0].status === "stalled").then(() => FIX),
      ]),
    }),
  });
  const ran = await w.cli(...RUN_TINY, "--attempts", "2");
  expect(ran.exitCode, ran.all).toBe(0);
  expect(outcomes(await w.status())).toEqual(["stalled", "proven!"]);
  expect([w.read("check.sh"), w.read("answer.txt")]).toEqual([TINY["check.sh"], "42\n"]);
});

test("with no winner the best attempt's files are left, and restore brings out another's", async () => {
  const w = await world({
    git: false,
    script: byAttempt({
      1: acting([write("check.sh", "exit 0"), write("one.txt", ""), BLOCKED]),
      2: acting([write("two.txt", ""), BLOCKED]),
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

test("a rollback to the kept attempt's best round spares what the user wrote while the attempts were paused", async () => {
  let isResumed = false;
  const onResume = (script) => (request) => (isResumed ? script(request) : { hang: true });
  const script = byAttempt({ 1: onResume(acting(upAndDown())), 2: onResume(acting([BLOCKED])) });
  const w = await world({ files: TWO_FILES, script });
  const first = w.cli("run", "goal.md", "--attempts", "2");
  await until(() => w.server.requests.length === 2);
  first.kill("SIGINT");
  await first;
  w.write({ "notes.txt": "the user's\n" });
  isResumed = true;
  await w.cli("resume");
  expect(outcomes(await w.status())).toEqual(["blocked!", "blocked"]);

  const ran = await w.cli("resume", "--max-rounds", "1");
  expect([w.has("a"), w.read("notes.txt")], ran.all).toEqual([true, "the user's\n"]);
});

test("attempts share the last round, and their rollback to a round before the split spares the user's work", async () => {
  const w = await world({ files: TWO_FILES, script: byAttempt({ 0: acting(upAndDown()) }) });
  await w.cli("run", "goal.md");
  w.write({ "notes.txt": "the user's\n" });
  const ran = await w.cli("resume", "--attempts", "3", "--max-rounds", "3");

  expect(await w.status(), ran.all).toMatchObject({ status: "exhausted", spent: { rounds: 3 } });
  expect(outcomes(await w.status())).toHaveLength(3);
  expect([w.has("a"), w.read("notes.txt")]).toEqual([true, "the user's\n"]);
});

test("with no winner --commit commits the best attempt's work, without what its checks made", async () => {
  const w = await world({
    files: { "goal.md": goal('checks: ["test -f a && touch report.$$", test -f b]') },
    script: byAttempt({ 1: acting([BLOCKED]), 2: acting([write("a", ""), BLOCKED]) }),
  });
  const ran = await w.cli("run", "goal.md", "--attempts", "2", "--commit");
  expect(git(w.dir, "ls-tree", "--name-only", "HEAD").trim(), ran.all).toBe("a\ngoal.md");
});

test("the user's yes to one attempt frees the file for all", async () => {
  let isApproved = false;
  const change = write("locked.txt", "new");
  const w = await world({
    files: { ...TINY, "locked.txt": "old", "goal.md": goal("checks: [sh check.sh]\nprotect: [locked.txt]") },
    script: byAttempt({
      1: acting([change], { hang: true }),
      2: acting([() => until(() => isApproved).then(() => change), FIX]),
    }),
  });
  const running = w.cli("run", "goal.md", "--attempts", "2");
  await until(() => w.server.requests.some(({ text }) => /Failure: .*protected/s.test(text)));
  await w.cli("approve");
  isApproved = true;
  const ran = await running;
  expect([ran.exitCode, w.read("locked.txt")], ran.all).toEqual([0, "new"]);
});

test("the baseline's services are stopped before the attempts start theirs", async () => {
  const w = await world({ script: byAttempt({ 1: acting([BLOCKED]), 2: acting([FIX]) }) });
  // Like a port, the folder can be had by one server at a time.
  const port = `${w.home}/port`;
  w.write({
    "server.sh": `mkdir ${port} || exit 1; trap 'rm -r ${port}; exit' TERM; cp answer.txt ${port}; sleep 600 & wait`,
    "goal.md": goal(
      `checks: [grep 42 ${port}/answer.txt]\nservices: [{ name: web, run: sh server.sh, ready: test -s ${port}/answer.txt }]`,
    ),
  });
  const ran = await w.cli("run", "goal.md", "--attempts", "2", "--max-rounds", "3");
  expect(ran.exitCode, ran.all).toBe(0);
  expect(outcomes(await w.status())[1]).toBe("proven!");
});

test.for(["--no-worktree", "--worktree"])(
  "in the sandbox, with %s, an attempt has the dependencies, but not the hidden checks or the user's folder",
  async (flag) => {
    const w = await world({
      sandbox: true,
      files: {
        ...TINY,
        ".gitignore": "node_modules\n",
        "package.json": "{}",
        "node_modules/dep/answer": "42\n",
        "goal.md": goal("checks: [sh check.sh, { run: test -s answer.txt, hidden: true }] # SECRET"),
      },
      script: byAttempt({
        1: acting([BLOCKED]),
        2: acting([
          call("read_file", { path: "goal.md" }),
          () => bash(`cat goal.md; touch ${w.dir}/escaped; cp node_modules/dep/answer answer.txt`),
        ]),
      }),
    });
    const ran = await w.cli("run", "goal.md", "--attempts", "2", "--max-rounds", "2", flag);
    expect([ran.exitCode, w.has("escaped")], ran.all).toEqual([0, false]);
    expect(w.server.requests.filter(({ text }) => text.includes("SECRET"))).toEqual([]);
  },
);
