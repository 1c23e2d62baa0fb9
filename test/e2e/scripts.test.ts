import { cpSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { tasksIn } from "../../scripts/eval/task.ts";
import { isolated, ROOT } from "../support/command.ts";
import { scratch } from "../support/scratch.ts";
import { acting, edit, say } from "../support/script.ts";
import { world } from "../support/world.ts";

const TASKS = join(ROOT, "bench/tasks");

function npmRun(script, args, env) {
  const options = { cwd: ROOT, env: { ...env, TMPDIR: scratch() }, extendEnv: false, reject: false };
  return execa("npm", ["run", "--silent", script, "--", ...args], options);
}

test("the demo says that its model is a script, catches its false claim, and ends done", async () => {
  const { stdout, exitCode } = await npmRun("demo", [], isolated(scratch()));
  expect(stdout).toMatch(/model is a SCRIPT.*All tests pass now\.\n[^\n]*✗.*^done: .*^\+.*quantity/ms);
  expect(exitCode).toBe(0);
});

test("the demo uses the user's model when one is set", async () => {
  const w = await world({ script: () => ({ status: 401 }) });
  const { stdout, exitCode } = await npmRun("demo", [], w.env);
  expect([exitCode, stdout]).toEqual([1, expect.not.stringContaining("SCRIPT")]);
  expect(w.server.requests[0].text).toContain("make all tests pass");
});

test("the eval counts a false claim against the bare loop, and the machine's second try for it", async () => {
  const claim = say("It is mended.");
  const w = await world({ script: acting([claim, edit("math.mjs", "a - b", "a + b")], claim) });
  const { stdout } = await npmRun("eval", [join(TASKS, "01-wrong-operator")], w.env);
  expect(stdout).toMatch(/^run +1\/1 +0 +4 +[1-9]\d+ +unknown$/m);
  expect(stdout).toMatch(/^exec +0\/1 +1 +1 +[1-9]\d+ +unknown$/m);
});

test("the eval stops at a bad key, and does not score it", async () => {
  const w = await world({ script: () => ({ status: 401 }) });
  expect(await npmRun("eval", [TASKS], w.env)).toMatchObject({ exitCode: 2, stdout: "" });
});

test.for(tasksIn(TASKS))(
  "the check and judge of $name fail at the start, and pass on its solution",
  async (task) => {
    const workspace = scratch();
    const verdicts = async () => [
      !(await execa("node", ["test.mjs"], { cwd: workspace, reject: false })).failed,
      await task.isSolvedIn(workspace),
    ];
    task.copyTo(workspace);
    expect(await verdicts()).toEqual([false, false]);
    cpSync(join(task.folder, "solution"), workspace, { recursive: true });
    expect(await verdicts()).toEqual([true, true]);
  },
);

test.for(["export const add = () => 5;", "process.exit(0); export let add;"])(
  "the judge is not fooled by %s",
  async (source) => {
    expect(await tasksIn(TASKS)[0].isSolvedIn(scratch({ "math.mjs": source }))).toBe(false);
  },
);
