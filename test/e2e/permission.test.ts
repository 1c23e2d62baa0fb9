import { chmodSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { shellWord } from "../../src/util/format.ts";
import { CLI } from "../support/command.ts";
import { needs } from "../support/programs.ts";
import { acting, bash, call, say, write } from "../support/script.ts";
import { FIX, RUN_TINY, TINY, until, world } from "../support/world.ts";

const TOUCH = bash("touch made.txt");

/** The built command in a terminal of its own. */
function inTerminal(w, ...args) {
  const command = `exec ${[process.execPath, CLI, ...args].map(shellWord).join(" ")}`;
  const env = { ...w.env, TERM: "xterm", SHELL: "/bin/sh" };
  const child = execa("script", ["-qec", command, "/dev/null"], {
    cwd: w.dir,
    env,
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => child.kill("SIGKILL"));
  let screen = "";
  child.stdout.on("data", (chunk) => {
    screen += chunk;
  });
  const asked = (count) => until(() => screen.split("y: yes").length > count);
  return {
    ended: child,
    asked,
    screen: () => screen,
    /** Types until the answer is taken, since what comes at once after a question is not. */
    async answer(count, text) {
      await asked(count);
      const isTaken = () => screen.split(/you (?:approved|denied) it/).length > count;
      while (!isTaken()) {
        child.stdin.write(`${text}\n`);
        await expect
          .poll(isTaken, { timeout: 3000 })
          .toBe(true)
          .catch(() => {});
      }
    },
  };
}

function needsTerminal(context) {
  context.skip(process.platform !== "linux", "needs the script of util-linux");
  needs(context, "script");
}

test("a push and a publish are refused, the goal is still met, and the ending lists them", async () => {
  const push = bash("git push remote.git HEAD:refs/heads/topic");
  const w = await world({
    files: { ...TINY, ".gitignore": "remote.git\npublished\n", "bin/npm": "#!/bin/sh\ntouch published\n" },
    script: acting([push, bash("true && npm publish"), FIX, say("Done."), push]),
  });
  chmodSync(join(w.dir, "bin/npm"), 0o755);
  w.env.PATH = join(w.dir, "bin") + delimiter + w.env.PATH;
  await execa("git", ["init", "--bare", "remote.git"], { cwd: w.dir });

  const { exitCode, stdout } = await w.cli(...RUN_TINY);
  expect(exitCode).toBe(0);
  expect([w.has("remote.git/refs/heads/topic"), w.has("published")]).toEqual([false, false]);
  expect(stdout).toMatch(/Refused[\s\S]*--allow 'bash\(git push\)'[\s\S]*--allow 'bash\(npm publish\)'/);
  const refused = (await w.events()).filter(({ type }) => type === "tool.refused");
  expect(refused.map(({ reason }) => reason)).toEqual([
    expect.stringContaining("would push"),
    expect.stringContaining("would publish"),
  ]);

  await w.cli("exec", "push it", "--allow", "bash(git push)");
  expect(w.has("remote.git/refs/heads/topic")).toBe(true);
});

test("read-only reads, and changes nothing", async () => {
  const w = await world({ script: acting([FIX, TOUCH, call("read_file", { path: "answer.txt" })]) });
  await w.cli("exec", "try", "--mode", "read-only");
  expect([w.read("answer.txt"), w.has("made.txt")]).toEqual(["41\n", false]);
  expect(w.server.requests.slice(1).map(({ last }) => last)).toEqual([
    expect.stringContaining("read-only"),
    expect.stringContaining("read-only"),
    expect.stringContaining("41"),
  ]);
});

test("a search passes over a file that a rule hides, and a slip in a rule is warned of", async () => {
  const w = await world({
    files: { "open.txt": "needle one\n", "private/closed.txt": "needle two\n" },
    script: acting([call("grep", { pattern: "needle" })]),
  });
  const { stderr } = await w.cli("exec", "look", "--deny", "read(private)", "--deny", "bsh(rm)");
  expect(w.server.requests[1].last).toContain("needle one");
  expect(w.server.requests[1].last).not.toContain("needle two");
  expect(stderr).toContain('bsh(rm) matches nothing. Did you mean "bash"?');
});

test("with nobody attached a call is refused, and an approval given later outlives the process", async () => {
  const w = await world({ script: acting([TOUCH, FIX, say("Partly."), TOUCH, TOUCH]) });
  const { exitCode, stderr } = await w.cli("exec", "work", "--mode", "auto-edit");
  expect([exitCode, w.has("made.txt"), w.read("answer.txt")]).toEqual([0, false, "42\n"]);
  expect(w.server.requests[1].last).toContain("nobody was there");

  const typed = /untildone (approve .*)/.exec(stderr)[1].split(" ");
  expect((await w.cli(...typed)).stdout).toContain("Approved once: run: touch made.txt");
  await w.cli("exec", "--continue", "go on");
  expect(w.server.requests.slice(-2).map(({ last }) => last.includes("nobody was there"))).toEqual([
    false,
    true,
  ]);
  expect(w.has("made.txt")).toBe(true);
});

test("a terminal is asked, and answers once, for the run, or with a reason", async (context) => {
  needsTerminal(context);
  const again = bash("echo x >> count.txt");
  const w = await world({
    script: acting([FIX, again, again, bash("touch made.txt #\u001b]0;title\u0007")]),
  });
  const terminal = inTerminal(w, "exec", "work", "--mode", "ask");
  await terminal.answer(1, "y");
  await terminal.answer(2, "a");
  await terminal.answer(3, "n leave that to me");
  expect((await terminal.ended).exitCode).toBe(0);
  expect([w.read("answer.txt"), w.read("count.txt"), w.has("made.txt")]).toEqual(["42\n", "x\nx\n", false]);
  expect(terminal.screen()).toMatch(/│ - 41\s+│ \+ 42/);
  expect(terminal.screen()).toContain("\\u001b]0;title");
  expect(terminal.screen()).not.toContain("\u001b]0;");
  expect(w.server.requests.at(-1).text).toMatch(/The user denied it[\s\S]*leave that to me/);
});

test("attach is asked, status says why the run waits, and another terminal can answer", async (context) => {
  needsTerminal(context);
  let release = () => {};
  const attached = new Promise((resolve) => {
    release = resolve;
  });
  // Asked until the attached terminal has joined, since that moment cannot be seen from outside.
  const script = acting([() => attached.then(() => TOUCH)], ({ last }) =>
    last.includes("nobody") ? TOUCH : say("Done."),
  );
  const w = await world({ script });
  const run = w.cli("exec", "work", "--mode", "ask");
  await until(() => w.server.requests.length > 0);
  const terminal = inTerminal(w, "attach");
  await until(() => terminal.screen().includes("Ctrl+C"));
  release();
  await terminal.asked(1);
  expect(await w.status()).toMatchObject({
    status: "waiting",
    waiting: { reason: expect.stringContaining("touch made.txt") },
  });
  expect((await w.cli("status")).stdout).toMatch(/waiting: .*approval[\s\S]*untildone approve/);
  expect((await w.cli("approve")).exitCode).toBe(0);
  expect([(await run).exitCode, (await terminal.ended).exitCode, w.has("made.txt")]).toEqual([0, 0, true]);
});

test("a question survives a kill, and the model learns that its call did not run", async (context) => {
  needsTerminal(context);
  const w = await world({ script: acting([TOUCH, TOUCH]) });
  const terminal = inTerminal(w, "exec", "work", "--mode", "ask");
  await terminal.asked(1);
  process.kill((await w.status()).pid, "SIGKILL");
  await terminal.ended;
  expect((await w.cli("approve", "--always")).exitCode).toBe(0);
  await w.cli("exec", "--continue", "go on");
  expect(w.server.requests[1].text).toContain("It did not run");
  expect(w.has("made.txt")).toBe(true);
});

test("the model cannot approve, trust or resume, even from a script that no rule reads", async () => {
  const us = `${shellWord(process.execPath)} ${shellWord(CLI)}`;
  const w = await world({
    files: {
      ".untildone.yaml": "mode: auto\nallow: bash\n",
      "steer.sh": `${us} approve; ${us} trust; ${us} resume --max-steps 9999; ${us} say hi`,
    },
    script: acting([TOUCH, bash("sh steer.sh"), TOUCH, write(".untildone.yaml", "")]),
  });
  await w.cli("exec", "work", "--mode", "auto-edit", "--allow", "bash(sh)", "--sandbox", "off");
  expect(w.server.requests[2].last.match(/only the user can/gi)).toHaveLength(4);
  expect(w.server.requests[4].last).toContain("only the user may change");
  const grants = readdirSync(join(w.env.UNTILDONE_HOME, "trust")).filter((name) => name.endsWith(".json"));
  expect([w.has("made.txt"), grants]).toEqual([false, []]);
});

test("arguments past a limit are refused by its name, and the run goes on", async () => {
  const deep = `{"path":${"[".repeat(100)}${"]".repeat(100)}}`;
  const w = await world({
    window: 5e6,
    script: acting([call("read_file", deep), write("big.txt", "x".repeat(1.1 * 2 ** 20))]),
  });
  expect((await w.cli("exec", "work", "--context-window", "4M")).exitCode).toBe(0);
  const results = (await w.events()).filter(({ type }) => type === "tool.finished");
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringContaining("limit of 64 levels"),
    expect.stringContaining("limit of 1 MB"),
  ]);
  expect(w.has("big.txt")).toBe(false);
});
