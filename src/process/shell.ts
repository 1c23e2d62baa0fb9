import { once } from "node:events";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { Capture } from "./capture.ts";
import { Reaper, signalGroup } from "./reaper.ts";

const SHELL = ["/bin/bash", "/usr/bin/bash"].find(existsSync) ?? "bash";
const GRACE_MS = 300;
/** How long output may go on arriving after the command has exited. A child may hold the pipe for ever. */
const DRAIN_MS = 100;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Keeps test runners out of watch mode, and everything else from paging or prompting. */
const UNATTENDED = {
  CI: "true",
  NO_COLOR: "1",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
};

export interface Command {
  line: string;
  cwd: string;
  /** Whose command it is: the model's, or one of the goal's checks. */
  purpose: "tool" | "check";
  timeoutSeconds: number;
  signal: AbortSignal;
  /** Added to the environment. */
  env?: Record<string, string>;
  /** A file that gets the output as it comes. */
  logPath?: string;
  onOutput?: (chunk: Buffer, stream: "stdout" | "stderr") => void;
}

export interface CommandResult {
  end: "exited" | "timed-out" | "aborted";
  /** Null when a signal ended it. */
  exitCode: number | null;
  signal: string | null;
  /** Both streams in the order that they came; only the two ends, if it is very long. */
  output: string;
  seconds: number;
}

/** Starts a run's commands, each in a process group of its own that ends no later than the run. */
export class Shell {
  #reaper: Reaper | undefined;
  #temp: string | undefined;

  /** The run's own temporary folder, which its commands can write to. It goes when the run ends. */
  get temp(): string {
    this.#temp ??= realpathSync(mkdtempSync(join(tmpdir(), "untildone-")));
    return this.#temp;
  }

  async run(command: Command): Promise<CommandResult> {
    command.signal.throwIfAborted();
    this.#reaper ??= new Reaper();
    const startedAt = performance.now();
    const child = execa(SHELL, ["-c", command.line], {
      cwd: command.cwd,
      env: { ...UNATTENDED, ...command.env },
      stdin: "ignore",
      detached: true,
      buffer: false,
      reject: false,
    });
    const group = child.pid;
    if (group === undefined) throw new Error((await child).shortMessage);
    this.#reaper.adopt(group);

    const broken = new AbortController();
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), Math.min(command.timeoutSeconds * 1000, MAX_TIMER_MS));
    const capture = new Capture(command.logPath);
    const listen = (stream: Readable, name: "stdout" | "stderr"): (() => void) => {
      const onData = (chunk: Buffer): void => {
        try {
          capture.write(chunk);
          command.onOutput?.(chunk, name);
        } catch (error) {
          broken.abort(error);
        }
      };
      stream.on("data", onData);
      // Still flowing, so that a child that lives on is never blocked by a full pipe.
      return () => stream.off("data", onData).resume();
    };
    const listeners = [listen(child.stdout, "stdout"), listen(child.stderr, "stderr")];

    const exit = once(child, "exit");
    const stopped = await firstOf(exit, [command.signal, timeout.signal, broken.signal]);
    clearTimeout(timer);
    if (stopped) await terminate(group, exit);
    const [exitCode, signal] = await exit;
    await drain([child.stdout, child.stderr]);
    for (const stopListening of listeners) stopListening();
    this.#reaper.sweep();
    capture.close();
    broken.signal.throwIfAborted();

    const end = !stopped ? "exited" : timeout.signal.aborted ? "timed-out" : "aborted";
    return {
      end,
      exitCode,
      signal,
      output: capture.text,
      seconds: Math.round(performance.now() - startedAt) / 1000,
    };
  }

  /** Ends everything that the commands left running. */
  async close(): Promise<void> {
    await this.#reaper?.close();
    if (this.#temp) rmSync(this.#temp, { recursive: true, force: true });
  }
}

/** True if a signal came before the exit. */
function firstOf(exit: Promise<unknown>, signals: AbortSignal[]): Promise<boolean> {
  let onAbort: () => void;
  return new Promise<boolean>((resolve, reject) => {
    onAbort = () => resolve(true);
    for (const signal of signals) signal.addEventListener("abort", onAbort);
    exit.then(() => resolve(false), reject);
  }).finally(() => {
    for (const signal of signals) signal.removeEventListener("abort", onAbort);
  });
}

async function terminate(group: number, exit: Promise<unknown>): Promise<void> {
  signalGroup(group, "SIGTERM");
  await Promise.race([exit, sleep(GRACE_MS)]);
  signalGroup(group, "SIGKILL");
}

async function drain(streams: Readable[]): Promise<void> {
  const closed = Promise.allSettled(streams.map((stream) => finished(stream)));
  // The immediate lets the event loop read what a busy machine left in the pipe.
  const patience = sleep(DRAIN_MS, undefined, { ref: false }).then(() => new Promise(setImmediate));
  await Promise.race([closed, patience]);
}
