import { AsyncLocalStorage } from "node:async_hooks";
import { EventEmitter } from "node:events";
import { onTestFinished, vi } from "vitest";
import { runCommand } from "../../src/surfaces/cli/run-command.ts";
import { world as spawningWorld } from "./world.ts";

export { FIX, isAlive, RUN_TINY, TINY, until } from "./world.ts";

/** The command on whose behalf the present code runs. A test may ask for `status` while `run` is at work. */
const current = new AsyncLocalStorage();

/**
 * The world of world.ts, but `cli` runs the source in the test's own process, so it can follow a simulated clock.
 * The user's settings turn the sandbox off, unless `sandbox` is set.
 * Use `spawn` for a command that is killed, detached or a server.
 * Commands share the process's folder and environment, so only one world may be at work at a time.
 */
export async function world({ sandbox = false, ...options } = {}) {
  // First, so that it is undone last: after the world has stopped its commands.
  lendProcess();
  const w = await spawningWorld({ ...options, start });
  if (!sandbox) w.settings({ sandbox: "off" });
  return w;
}

/** Like `untildone` in command.ts: await it for `exitCode`, `stdout`, `stderr` and `all`, or `kill` it. */
function start(args, { cwd, env }) {
  process.chdir(cwd);
  for (const name of Object.keys({ ...process.env, ...env }))
    if (process.env[name] !== env[name]) vi.stubEnv(name, env[name]);

  const command = { stdout: "", stderr: "", all: "", signals: new EventEmitter() };
  const result = current.run(command, async () => {
    await runCommand(args).finally(() => command.signals.removeAllListeners());
    const exitCode = process.exitCode ?? 0;
    process.exitCode = undefined;
    const printed = (stream) => command[stream].replace(/\n$/, "");
    return { exitCode, stdout: printed("stdout"), stderr: printed("stderr"), all: printed("all") };
  });
  return Object.assign(result, {
    kill(signal = "SIGTERM") {
      if (signal === "SIGKILL")
        throw new Error("Only a process can be killed. Start this command with w.spawn.");
      command.signals.emit(signal, signal);
      // A second signal would end the process, which is the test's.
      command.signals.removeAllListeners();
    },
  });
}

/** Until the test ends, each command has output streams and signals of its own. */
function lendProcess() {
  if (vi.isMockFunction(process.on)) return;
  const folder = process.cwd();
  const spies = [
    ...["stdout", "stderr"].map((stream) =>
      divert(process[stream], "write", (command, _, text, ...rest) => {
        command[stream] += text;
        command.all += text;
        rest.find((argument) => typeof argument === "function")?.();
        return true;
      }),
    ),
    divert(process, "on", (command, original, event, listener) => {
      if (!String(event).startsWith("SIG")) return original(event, listener);
      command.signals.on(event, listener);
      return process;
    }),
  ];
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
    vi.unstubAllEnvs();
    process.chdir(folder);
  });
}

function divert(object, method, inCommand) {
  const original = object[method].bind(object);
  return vi.spyOn(object, method).mockImplementation((...args) => {
    const command = current.getStore();
    return command ? inCommand(command, original, ...args) : original(...args);
  });
}
