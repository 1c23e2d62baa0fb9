import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { shellWord } from "../../src/util/format.ts";
import { CLI } from "../support/command.ts";
import { needs } from "../support/programs.ts";
import { acting, bash, say, write } from "../support/script.ts";
import { FIX, until, world } from "../support/world.ts";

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
  const asked = (count) =>
    until(() => screen.split(/y: yes.*\s+It goes on without an answer in \d/).length > count);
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
