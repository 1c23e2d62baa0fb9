import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { endProcesses } from "../../src/process/lifeline.ts";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { isAlive, until } from "../support/world.ts";
import { shellIn, sleeper } from "./harness.ts";

afterEach(() => vi.unstubAllEnvs());

describe.each([
  ["without a sandbox", false],
  ["in the sandbox", true],
])("%s", (_, sandboxed) => {
  beforeEach((context) => needs(context, "setsid", ...(sandboxed ? ["bwrap"] : [])));
  const open = (options = {}) => shellIn(scratch(), { sandboxed, ...options });

  test("a command gives its exit code or signal and both streams, and reads no input", async () => {
    const { sh } = open();
    const streams = {};
    const onOutput = (chunk, stream) => Object.assign(streams, { [stream]: String(chunk) });
    const result = await sh("cat; echo out > /dev/stdout; echo err > /dev/stderr; exit 3", { onOutput });
    expect(result).toMatchObject({ end: "exited", exitCode: 3 });
    expect(streams).toEqual({ stdout: "out\n", stderr: "err\n" });
    expect(await sh("kill -9 $$")).toMatchObject({ exitCode: null, signal: "SIGKILL" });
  });

  test("a command gets its input whole, by any way of reading it, and need not read it", async () => {
    const { sh } = open();
    const input = "é".repeat(500_000);
    expect((await sh("cat /dev/stdin | wc -c", { input })).output.trim()).toBe("1000000");
    expect(await sh("true", { input })).toMatchObject({ exitCode: 0 });
  });

  test("a program answers while its input is open, and takes its children with it", async () => {
    const { shell } = open();
    const child = sleeper();
    const line = `setsid ${child.line} & while read -r word; do echo "got $word"; echo aside >&2; done; exit 4`;
    const program = shell.start({ line, cwd: shell.temp, purpose: "extension" });
    const asides = text(program.stderr);
    program.stdin.write("one\n");
    expect(String(await once(program.stdout, "data"))).toBe("got one\n");
    await until(() => child.count() === 1);
    expect(shell.hasJobs).toBe(false);
    program.stdin.end();
    expect(await program.ended).toMatchObject({ end: "exited", exitCode: 4 });
    expect(await asides).toBe("aside\n");
    expect(child.count()).toBe(0);
  });

  test("an unconfined program writes outside the workspace, and ends with the run", async () => {
    const { shell } = open();
    const file = join(scratch(), "made");
    const line = `touch ${file}; cat`;
    const program = shell.start({ line, cwd: shell.temp, purpose: "extension", unconfined: true });
    await until(() => existsSync(file));
    await shell.close();
    expect(await program.ended).toMatchObject({ end: "aborted" });
  });

  test("a command of a megabyte runs", async () => {
    const { output } = await open().sh(`wc -c <<'END'\n${"x".repeat(999_999)}\nEND`);
    expect(output.trim()).toBe("1000000");
  });

  test("commands at the same time keep their own output, and leave no file open", async () => {
    const { sh } = open();
    await sh("true");
    const before = readdirSync("/proc/self/fd").length;
    const numbers = [...Array(20).keys()];
    const results = await Promise.all(numbers.map((number) => sh(`echo ${number}`)));
    expect(results.map(({ output }) => Number(output))).toEqual(numbers);
    await until(() => readdirSync("/proc/self/fd").length <= before);
  });

  test("a child that holds the output open does not hold up the step, and ends with the run", async () => {
    const { sh, shell } = open();
    const child = sleeper();
    expect((await sh(`${child.line} & echo started`)).output).toBe("started\n");
    await until(() => child.count() === 1);
    const { temp } = shell;
    await shell.close();
    await until(() => child.count() === 0);
    expect(existsSync(temp)).toBe(false);
    await expect(sh("true")).rejects.toThrow("has ended");
  });

  test("stopping a command ends all that it started, however stubborn, and nothing of another's", async () => {
    const { sh } = open();
    const [stubborn, other] = [sleeper(), sleeper()];
    await sh(`${other.line} &`);
    const stop = new AbortController();
    const line = `trap '' TERM; setsid ${stubborn.line} & env -i ${stubborn.line} & ${stubborn.line}`;
    const result = sh(line, { signal: stop.signal });
    await until(() => stubborn.count() === 3);
    stop.abort();
    expect((await result).end).toBe("aborted");
    await until(() => stubborn.count() === 0);
    expect(other.count()).toBe(1);
  });

  test("a command that outlasts its time is stopped", async () => {
    expect((await open().sh("sleep 600", { timeoutSeconds: 0.05 })).end).toBe("timed-out");
  });

  test.each(["", "setsid", "env -i"])("hasJobs holds while `%s sleep &` runs, and no longer", async (how) => {
    const { sh, shell } = open();
    await sh("true");
    expect(shell.hasJobs).toBe(false);
    const child = sleeper();
    const { output: pid } = await sh(`${how} ${child.line} >/dev/null 2>&1 & echo $!`);
    await until(() => child.count() === 1);
    expect(shell.hasJobs).toBe(true);
    await sh(`kill ${pid}`);
    await until(() => !shell.hasJobs);
  });

  test("the temporary folder is shared, survives being emptied, and goes even if it is read-only", async () => {
    const { sh, shell } = open();
    await sh('rm -rf "$TMPDIR"');
    await sh('mkdir -p "$TMPDIR/a/b" && echo kept > "$TMPDIR/a/b/c" && chmod -R a-w "$TMPDIR/a"');
    const { temp } = shell;
    expect(readFileSync(join(temp, "a/b/c"), "utf8")).toBe("kept\n");
    await shell.close();
    expect(existsSync(temp)).toBe(false);
  });

  test("nobody gets a provider key, and the model gets only the secrets that are passed on", async () => {
    for (const name of ["OPENAI_API_KEY", "DEPLOY_TOKEN", "NPM_TOKEN"])
      vi.stubEnv(name, `${name}-q7Zr2LmX9v`);
    const { sh } = open({ passed: ["NPM_TOKEN"] });
    const line = "env | grep q7Zr2LmX9v | cut -d= -f1 | sort | xargs";
    expect((await sh(line)).output).toBe("NPM_TOKEN\n");
    expect((await sh(line, { purpose: "check" })).output).toBe("DEPLOY_TOKEN NPM_TOKEN\n");
    expect((await sh('set -u; echo "$DEPLOY_TOKEN"')).blocked).toContain("--pass-env DEPLOY_TOKEN");
  });
});

test("a stranger that was given the id of a group of ours is left alone", async () => {
  const stranger = spawn("sleep", ["600"], {
    detached: true,
    env: { PATH: process.env.PATH, NOTE: "MARK=x" },
  });
  onTestFinished(() => stranger.kill("SIGKILL"));
  await endProcesses({ mark: "MARK=x" }, [{ id: stranger.pid, leaderExited: true }]);
  expect(isAlive(stranger.pid)).toBe(true);
  await endProcesses({ mark: "MARK=x" }, [{ id: stranger.pid, leaderExited: false }]);
  await until(() => !isAlive(stranger.pid));
});
