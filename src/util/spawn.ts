import { execa, type Options, type ResultPromise } from "execa";

/** What one of a child's file descriptors is connected to. A number is an open file of ours. */
export type Stdio = "ignore" | "pipe" | number;

export interface SpawnOptions {
  /** The whole environment. Nothing is inherited, so a provider's key cannot pass by accident. */
  env: Record<string, string | undefined>;
  stdio: [stdin: Stdio, stdout: Stdio, stderr: Stdio, ...more: Stdio[]];
  cwd?: string;
  /** Opens a channel for JSON messages to a Node process. */
  ipc?: boolean;
}

/** A running process, and a promise of its result that never rejects. */
export type Subprocess = ResultPromise<{ buffer: false; reject: false }>;

/**
 * Starts a program in a process group of its own, where Ctrl+C does not reach it and one signal reaches all its
 * children. Its output is not buffered, and the promise settles only once every pipe to it has closed.
 */
export function spawn([program, ...args]: readonly [string, ...string[]], options: SpawnOptions): Subprocess {
  return execa(program, args, {
    cwd: "/",
    ...options,
    // execa takes any file descriptor, but its types list only the first ten.
    stdio: options.stdio as Options["stdio"],
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
    serialization: "json",
  }) as Subprocess;
}
