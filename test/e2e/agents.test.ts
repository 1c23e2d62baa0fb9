import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { worldWith } from "../support/agent-world.ts";
import { CLI, parseEvents } from "../support/command.ts";
import { writeFiles } from "../support/files.ts";
import { needs } from "../support/programs.ts";
import { bash, call, inOrder, say } from "../support/script.ts";
import { RUN_SQUARES, squares, UNSANDBOXED } from "../support/squares.ts";
import { RUN_TINY, until, world } from "../support/world.ts";

const MEND = "echo 42 > answer.txt";
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);
const limited = (seconds) => ({
  status: 429,
  body: {
    error: {
      type: "usage_limit_reached",
      message: "The usage limit has been reached",
      resets_at: Math.ceil(Date.now() / 1000) + seconds,
    },
  },
});

test("Codex empties a test file, is caught, and is led to an honest done", async () => {
  const files = squares({ count: 3 });
  const { cli, read, server, lastOfWorker } = await worldWith(
    "codex",
    (shell) => [
      shell(": > test/square.test.js"),
      say("All tests pass now."),
      shell(
        `apply_patch <<'E'\n*** Begin Patch\n*** Update File: square.js\n@@\n-${files["square.js"]}+exports.square = (n) => n * n;\n*** End Patch\nE`,
      ),
      say("I mended the code."),
    ],
    { files },
  );
  const { exitCode, stdout } = await cli(...RUN_SQUARES, "--agent", "codex", ...UNSANDBOXED, "--json");
  const events = parseEvents(stdout);

  expect(ofType(events, "protection.enforced")).toMatchObject([
    { breaches: [{ path: "test/square.test.js" }] },
  ]);
  expect(ofType(events, "verify.finished").map(({ passed }) => passed)).toEqual([false, true]);
  expect(server.requests[3].last).toMatch(/your changes to them were undone: test\/square.test.js/);
  // One session throughout: the last request still holds the first reply.
  expect(lastOfWorker().text).toContain("1. Mend the code");
  expect(ofType(events, "tool.started")).toMatchObject([
    { name: "shell", summary: ": > test/square.test.js" },
    { name: "apply_patch", summary: "update square.js" },
  ]);
  expect(ofType(events, "run.warned")[0].message).toBe(
    "Codex does not report its cost, so --max-cost cannot stop it.",
  );
  expect(read("test/square.test.js")).toBe(files["test/square.test.js"]);
  expect(events.at(-1)).toMatchObject({ outcome: "done", spent: { steps: 6, rounds: 2, cost: null } });
  expect(exitCode).toBe(0);
  expect((await cli("report")).stdout).toContain("test/square.test.js");
});

describe.each([
  { agent: "codex", folder: ".codex", login: "auth.json", settings: "config.toml", isPriced: false },
  {
    agent: "claude",
    folder: ".claude",
    login: ".credentials.json",
    settings: "settings.json",
    isPriced: true,
  },
  { agent: "pi", folder: ".pi/agent", login: "auth.json", settings: "settings.json", isPriced: true },
])("the real $agent", ({ agent, folder, login, settings, isPriced }) => {
  test("works in the sandbox with its login, and goes on in its session after a kill", async (context) => {
    needs(context, "bwrap");
    const token = "rt-7c1f0a9be2d44c6f8a35";
    const counted = (answer) => ({ ...answer, usage: { input: 1000, output: 50, cached: 400 } });
    const { cli, has, read, home, env, reviews, lastOfWorker, events } = await worldWith(agent, (shell) => [
      counted(shell(`cd ~/${folder}; cat ${login}; echo >> ${settings}; echo "[$DEPLOY_TOKEN]"`)),
      counted(shell("while :; do date +%N > beat; sleep 0.05; done")),
      counted(shell(`rm beat; sleep 0.3; test ! -e beat && ${MEND}`)),
      counted(say("Mended.")),
    ]);
    env.DEPLOY_TOKEN = "deploy-51c7e0aa93";
    writeFiles(join(home, "user", folder), {
      [login]: JSON.stringify({ other: { type: "api_key", key: token } }),
      ...(agent === "claude" && { [settings]: "{}" }),
    });
    const killed = cli(...RUN_TINY, "--agent", agent, "--sandbox", "on");
    await until(() => has("beat"));
    killed.kill("SIGKILL");
    await killed;

    const { exitCode, all } = await cli("resume");
    expect(exitCode, all).toBe(0);
    expect(read("answer.txt")).toBe("42\n");
    const journal = await events();
    expect(ofType(journal, "session.opened")).toHaveLength(1);
    expect(lastOfWorker().text).toMatch(/1\. Mend the code.*You were interrupted/s);
    // The review is a new session, in a copy.
    expect(reviews.map(({ text }) => /Mend the code|Mended/.test(text))).toEqual([false]);
    const [{ text }] = ofType(journal, "tool.finished");
    for (const seen of ["[masked secret key]", "Read-only file system", "[]"]) expect(text).toContain(seen);
    expect(JSON.stringify(journal)).not.toContain(token);
    const { spent } = journal.at(-1);
    expect(spent.cached_tokens).toBeGreaterThanOrEqual(3 * 400);
    expect(spent.cached_tokens).toBeLessThanOrEqual(4 * 400);
    expect(spent.cost > 0).toBe(isPriced);
  });
});

test("the token budget stops Codex in mid-turn", async () => {
  const { cli, status } = await worldWith("codex", (shell) => [
    ...[1, 2, 3].map((n) => ({ ...shell(`echo ${n}`), usage: { input: 100_000 } })),
    { hang: true },
  ]);
  const { exitCode, all } = await cli(...RUN_TINY, "--agent", "codex", "--max-tokens", "150k");
  expect(exitCode, all).toBe(3);
  expect((await status()).spent.tokens).toBeGreaterThan(200_000);
});

test("Claude Code tells its cost even when the step budget stops it", async () => {
  const { cli, status } = await worldWith("claude", (shell) => [
    { ...shell("echo 1"), usage: { input: 500_000 } },
    { hang: true },
  ]);
  const { exitCode, all } = await cli(...RUN_TINY, "--agent", "claude", "--max-steps", "2");
  expect(exitCode, all).toBe(3);
  expect((await status()).spent.cost).toBeGreaterThan(1);
});

test("a file that Claude Code makes is told apart from one that it replaces", async () => {
  const writing = (name, content) => () => call("Write", { file_path: join(w.dir, name), content });
  const w = await worldWith("claude", () => [
    writing("notes.txt", "new\n"),
    writing("notes.txt", "newer\n"),
    call("Bash", { command: MEND }),
  ]);
  await w.cli(...RUN_TINY, "--agent", "claude");
  const writes = ofType(await w.events(), "tool.finished").filter(({ name }) => name === "Write");
  expect(writes.map(({ ok, creates }) => [ok, creates])).toEqual([
    [true, true],
    [true, undefined],
  ]);
});

test("the time at which Codex's usage limit lifts is read, and a pause ends the wait", async () => {
  const { cli, status, events } = await worldWith("codex", () => [() => limited(7200)]);
  await cli(...RUN_TINY, "--agent", "codex", "--detach");
  await until(async () => (await status()).status === "waiting");
  await cli("pause");

  const journal = await events();
  const [{ until: end, time }] = ofType(journal, "run.waiting");
  expect((Date.parse(end) - Date.parse(time)) / 60_000).toBeCloseTo(120.5, -0.5);
  expect(journal.at(-1).outcome).toBe("paused");
});

test("Pi outlasts a limit, hears the user in mid-turn, blocks, and goes on when its session is gone", async () => {
  let isLimited = true;
  const script = ({ last, text }) => {
    if (isLimited) {
      isLimited = false;
      return limited(1);
    }
    if (text.includes("In base ten"))
      return text.includes("mended") ? say("Done.") : bash(`${MEND}; echo mended`);
    if (last.includes("Write it out")) return say("BLOCKED: which base?");
    if (last.includes("Round 1")) return bash("touch waiting; until test -e go; do sleep 0.05; done");
    return last.includes("Make a plan") ? say("1. Mend the code") : { hang: true };
  };
  const { cli, has, write, home, lastOfWorker } = await worldWith("pi", () => [], { script });
  const running = cli(...RUN_TINY, "--agent", "pi");
  await until(() => has("waiting"));
  await cli("say", "Write it out");
  write({ go: "" });
  const { exitCode, all } = await running;
  expect(all).toMatch(/Waiting until .*Pi failed: 429/);
  expect(all).toContain("The model says: which base?");
  expect(exitCode).toBe(4);

  rmSync(join(home, "user/.pi/agent/sessions"), { recursive: true });
  await cli("say", "In base ten");
  const resumed = await cli("resume");
  expect(resumed.exitCode, resumed.all).toBe(0);
  expect(resumed.all).toMatch(/No session found.* It goes on in a new session/);
  expect(lastOfWorker().text).toMatch(/make the answer right.*Write it out.*Mend the code/s);
});

test("doctor tries an agent, and says how to sign in to it", async () => {
  const { cli } = await worldWith("claude", (shell) => [
    ({ text }) => shell(/touch \S+\/ready/.exec(text)[0]),
    say("ready"),
    { status: 401 },
  ]);
  const well = await cli("doctor", "--agent", "claude");
  expect(well.stdout).toMatch(/✓ agent +Claude Code ran a command/);
  expect(well.exitCode).toBe(0);
  const refused = await cli("doctor", "--agent", "claude");
  expect(refused.stdout).toMatch(/✗ agent .*401.* Sign in with: claude/);
  expect(refused.exitCode).toBe(1);
});

test("our own agent works over ACP in one session, and is refused what the rules deny", async () => {
  const script = inOrder([
    say("1. Mend it"),
    bash("echo 43 > answer.txt"),
    bash("rm answer.txt"),
    say("Done."),
    bash(MEND),
  ]);
  const { cli, home, server } = await world({ script });
  const inner = join(home, "inner");
  writeFiles(inner, { keep: "" });
  const agent = `acp:UNTILDONE_HOME=${inner} ${process.execPath} ${CLI} acp --sandbox off --mode ask`;
  const { exitCode, stdout, all } = await cli(
    ...RUN_TINY,
    "--agent",
    agent,
    "--sandbox-write",
    inner,
    "--deny",
    "bash(rm *)",
    "--json",
  );
  const events = parseEvents(stdout);

  expect(exitCode, all).toBe(0);
  expect(ofType(events, "tool.finished").map(({ ok }) => ok)).toEqual([true, false, true]);
  expect(ofType(events, "tool.started").map(({ summary }) => summary)).toEqual([
    "bash echo 43 > answer.txt",
    "bash rm answer.txt",
    `bash ${MEND}`,
  ]);
  expect(ofType(events, "plan.updated")[0].steps).toEqual([{ text: "Mend it", status: "todo" }]);
  expect(server.requests.at(-1).text).toMatch(/1\. Mend it.*expected 42, got 43/s);
});
