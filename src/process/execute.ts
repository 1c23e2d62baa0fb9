import type { Readable } from "node:stream";
import { timerMs } from "../util/quantities.ts";
import { spawn } from "../util/spawn.ts";
import { Capture } from "./capture.ts";
import type { Command, CommandResult, Launch, Stream } from "./command.ts";
import type { Pipes } from "./pipes.ts";
import type { ProcessTree } from "./reaper.ts";

/** How long output may go on arriving after the command has exited. A child may hold the pipe for ever. */
const DRAIN_MS = 100;

export interface Execution {
  launch: Launch;
  env: Record<string, string>;
  pipes: Pipes;
  tree: ProcessTree;
  /** Aborts when the run ends. */
  closing: AbortSignal;
}

/** One command from its start to its result, in a process group of its own. */
export async function execute(command: Command, execution: Execution): Promise<CommandResult> {
  const { launch, env, tree } = execution;
  const startedAt = performance.now();
  const { child, output, closed } = execution.pipes.connect(command.input, (stdio) =>
    spawn(launch.argv, {
      cwd: command.cwd,
      env: { ...env, ...tree.mark },
      stdio: [...stdio, ...(launch.files ?? [])],
    }),
  );
  if (child.pid === undefined)
    throw new Error(`Could not start a command in ${command.cwd}: ${(await child).originalMessage}`);
  // Not execa's promise, timeout or cancelSignal: each of them also waits for any grandchild that holds a pipe.
  const exit = new Promise((resolve) => child.on("exit", resolve));
  tree.attach(child.pid, exit);

  const capture = new Capture(command.logPath);
  const broken = new AbortController();
  const listen = ([stream, reader]: [Stream, Readable]): (() => void) => {
    const onData = (chunk: Buffer): void => {
      try {
        capture.write(chunk);
        command.onOutput?.(chunk, stream);
      } catch (error) {
        broken.abort(error);
      }
    };
    reader.on("data", onData);
    // Still flowing, so that a child that lives on is never blocked by a full pipe.
    return () => reader.off("data", onData).resume();
  };
  const listeners = [...output].map(listen);

  const over = command.background ? Promise.all([exit, closed]) : exit;
  const end = await endOf(over, command.timeoutSeconds, [command.signal, execution.closing, broken.signal]);
  if (end !== "exited" || command.takesChildren) await tree.stop();
  await exit;
  // The immediate lets the event loop read what a busy machine left in the pipe.
  if ((await endOf(closed, DRAIN_MS / 1000)) === "timed-out") await new Promise(setImmediate);
  for (const stopListening of listeners) stopListening();
  capture.close();
  broken.signal.throwIfAborted();

  const seconds = Math.round(performance.now() - startedAt) / 1000;
  return { end, exitCode: child.exitCode, signal: child.signalCode, output: capture.text, seconds };
}

/** Which comes first: the end of the work, of the time, or of our interest. It leaves no timer or listener. */
export function endOf(
  work: Promise<unknown>,
  seconds: number,
  signals: AbortSignal[] = [],
): Promise<CommandResult["end"]> {
  return new Promise((resolve) => {
    const settle = (end: CommandResult["end"]): void => {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener("abort", onAbort);
      resolve(end);
    };
    const onAbort = (): void => settle("aborted");
    const ms = timerMs(seconds);
    const timer = Number.isFinite(seconds) ? setTimeout(settle, ms, "timed-out") : undefined;
    for (const signal of signals) signal.addEventListener("abort", onAbort);
    if (signals.some(({ aborted }) => aborted)) onAbort();
    void work.then(() => settle("exited"));
  });
}
