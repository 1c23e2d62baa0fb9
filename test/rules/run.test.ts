import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseEvents } from "../support/command.ts";
import { git } from "../support/files.ts";
import { FIX, RUN_TINY, TINY, world } from "../support/in-process.ts";
import { acting, bash, call, inOrder, phases, say, write } from "../support/script.ts";

describe("a goal", () => {
  test("a false claim of success is answered with the failure, and the run goes on to done", async () => {
    const w = await world({ script: acting([say("All tests pass."), FIX]) });
    const { exitCode, stdout } = await w.cli(...RUN_TINY);
    expect(stdout).toMatch(/^done: /m);
    expect(exitCode).toBe(0);
    const afterClaim = w.server.requests.find(({ text }) => text.includes("All tests pass."));
    expect(afterClaim.last).toContain("expected 42, got 41");
    expect(w.read("answer.txt")).toBe("42\n");
    expect(git(w.dir, "status", "--porcelain")).toBe(" M answer.txt");
  });

  test("with --json, standard output is the journal: gapless, and ending with run.ended", async () => {
    const w = await world({ script: acting([FIX]) });
    const { stdout } = await w.cli(...RUN_TINY, "--json");
    const events = parseEvents(stdout);
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect(events.at(-1)).toMatchObject({ v: 2, type: "run.ended", outcome: "done" });
    expect((await w.cli("log", "--json")).stdout).toBe(stdout);
    expect(w.server.requests[0].headers["x-untildone-run"]).toBe(events[0].run);
  });

  test("it works, and can be undone, in a folder with no git repository", async () => {
    const w = await world({ git: false, script: acting([FIX]) });
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
    expect((await w.cli("diff")).stdout).toContain("-41\n+42");
    await w.cli("restore", "--to", "start");
    expect([w.read("answer.txt"), w.has(".git")]).toEqual(["41\n", false]);
  });

  test("the project's test command is found and shown, and a leading /goal is dropped", async () => {
    const files = { ...TINY, "package.json": '{"scripts":{"test":"sh check.sh"}}' };
    const w = await world({ files, script: acting([FIX]) });
    const { stdout, exitCode } = await w.cli("run", "/goal", "make", "all", "tests", "pass");
    expect(stdout).toMatch(/Goal +make all tests pass\nCheck +npm test \(found in the project\)/);
    expect(exitCode).toBe(0);
  });

  test("init writes a goal file that run takes, and never overwrites one", async () => {
    const w = await world({ files: { ...TINY, Makefile: "test:\n\tsh check.sh\n" }, script: acting([FIX]) });
    expect((await w.cli("init")).stdout).toContain("make test");
    expect((await w.cli("init")).exitCode).toBe(2);
    expect((await w.cli("run", "GOAL.md")).exitCode).toBe(0);
  });

  test("a ready goal takes the project's own command for its kind of check", async () => {
    const w = await world({ files: { ...TINY, Makefile: "lint:\n\tsh check.sh\n" }, script: acting([FIX]) });
    const { stdout, exitCode } = await w.cli("run", "--goal", "lint");
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining("make lint")]);
  });

  test("every request repeats the one before it, and holds the goal and AGENTS.md", async () => {
    const files = { ...TINY, "AGENTS.md": "Never use tabs." };
    const w = await world({ files, script: acting([bash("ls"), say("Done?"), FIX]) });
    await w.cli(...RUN_TINY);
    const [first, ...later] = w.server.requests;
    expect(first.system).toMatch(/make the answer right[\s\S]*Never use tabs/);
    for (const [index, { body }] of later.entries()) {
      const before = w.server.requests[index].body;
      expect(body.tools).toEqual(before.tools);
      expect(body.messages.slice(0, before.messages.length)).toEqual(before.messages);
    }
  });

  test("the plan may look but not change, and its prose counts as the plan", async () => {
    const plan = inOrder([write("early.txt", "x"), bash("touch early.txt"), say("1. Read it\n2. Mend it")]);
    const w = await world({ script: phases({ plan, act: inOrder([FIX]) }) });
    await w.cli(...RUN_TINY);
    expect(w.has("early.txt")).toBe(false);
    expect((await w.status()).plan.map(({ text }) => text)).toEqual(["Read it", "Mend it"]);
  });

  test("a plan that is cut off twice is left at that, and the work begins", async () => {
    const plan = () => ({ text: "1. Read it. 1. Read it. 1. Re", finish: "length" });
    const w = await world({ script: phases({ plan, act: inOrder([FIX]) }) });
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
    expect(w.server.requests.map(({ phase }) => phase)).toEqual(["plan", "plan", "act", "act"]);
  });

  test("the run survives git clean, and its progress file comes back", async () => {
    const notes = call("update_plan", {
      steps: [{ text: "Mend it", status: "doing" }],
      notes: "It is off by one.",
    });
    const w = await world({ script: acting([notes, bash("git clean -fdx"), FIX]) });
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
    const progress = w.read(".untildone/PROGRESS.md");
    for (const part of [
      "make the answer right",
      "**done**",
      "[x] sh check.sh",
      "Mend it",
      "Round 1",
      "off by one",
      "5 steps",
    ]) {
      expect(progress).toContain(part);
    }
  });

  test("--progress puts the file elsewhere, and it is no part of the diff", async () => {
    const w = await world({ script: acting([FIX]) });
    await w.cli(...RUN_TINY, "--progress", "NOTES.md");
    expect(w.read("NOTES.md")).toContain("**done**");
    expect(JSON.parse((await w.cli("diff", "--json")).stdout).files).toEqual([
      { path: "answer.txt", status: "modified", added: 1, removed: 1 },
    ]);
  });

  test("escape sequences from the model never reach the terminal", async () => {
    const w = await world({ script: acting([{ ...FIX, text: "\u001b]0;title\u0007\u001b[2Jhello\u0008" }]) });
    const { all } = await w.cli(...RUN_TINY);
    expect(all).toContain("hello");
    expect(all.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  });
});

describe("an honest ending", () => {
  test("a model that keeps stopping with nothing changed ends as stalled", async () => {
    const w = await world({ script: acting([], say("It all works now.")) });
    const { exitCode, stdout } = await w.cli(...RUN_TINY);
    expect([exitCode, (await w.status()).status]).toEqual([4, "stalled"]);
    expect(stdout).toMatch(/✗ sh check.sh[\s\S]*Spent[\s\S]*Next +untildone /);
  });

  test("report_blocked ends as blocked, with the model's reason and no further request", async () => {
    const w = await world({
      script: acting([call("report_blocked", { reason: "The check wants two things." })]),
    });
    const { exitCode, stdout } = await w.cli(...RUN_TINY);
    expect([exitCode, w.server.requests.length]).toEqual([4, 2]);
    expect(stdout).toMatch(/blocked: .*The check wants two things/);
  });
});

describe("a run that cannot start", () => {
  test.for([
    [["run", "fix it", "--verify", "no-such-program --all"], /cannot start.*no-such-program/],
    [["run", "fix it", "--verify", "npm test"], /cannot start/],
    [["run", "missing.md"], /missing\.md does not exist/],
    [["run", "--goal", "test-pass"], /Did you mean "tests-pass"/],
    [["run", "--goal", "tests-pass"], /--verify/],
    [["run"], /Say what you want/],
    [[...RUN_TINY, "--max-step", "3"], /unknown option.*\n.*--max-steps/],
    [[...RUN_TINY, "--max-time", "8"], /--max-time: expected a time with its unit/],
    [[...RUN_TINY, "-C", "nowhere"], /nowhere is not a folder/],
    [["status"], /There is no run/],
  ])("%j exits 2 and says why", async ([args, message]) => {
    const w = await world();
    const { exitCode, stderr } = await w.cli(...args);
    expect(stderr).toMatch(message);
    expect([exitCode, w.server.requests.length]).toEqual([2, 0]);
    const runs = join(w.env.UNTILDONE_HOME, "runs");
    expect(existsSync(runs) ? readdirSync(runs) : []).toEqual([]);
  });

  test.for([
    [{ UNTILDONE_MODEL: "" }, /--model/],
    [{ UNTILDONE_MODEL: "openai/gpt-5", OPENAI_BASE_URL: "" }, /OPENAI_API_KEY/],
  ])("with %j it gives the fix in one line", async ([env, fix]) => {
    const { exitCode, stderr } = await (await world({ env })).cli(...RUN_TINY);
    expect([exitCode, stderr.split("\n")]).toEqual([2, [expect.stringMatching(fix)]]);
  });
});
