import { existsSync } from "node:fs";
import type { Readable } from "node:stream";

export const BASH = ["/bin/bash", "/usr/bin/bash"].find(existsSync) ?? "bash";
/** Bash reads the user's .bashrc when its input is a socket, as that of a program which we talk to is. */
export const BASH_C = [BASH, "--norc", "-c"] as const;

/** Whose command it is: the model's, one of the goal's checks or services, or a hook that the user set up. */
export type Purpose = "tool" | "check" | "service" | "extension";

export type Stream = "stdout" | "stderr";

/** How one command's sandbox differs from the run's. Paths are absolute. */
export interface Grant {
  writable?: string[];
  /** Exceptions inside those. */
  readOnly?: string[];
  readable?: string[];
  /** It cannot change the workspace, or its repository. */
  onlyReads?: boolean;
}

export interface Command {
  line: string;
  cwd: string;
  purpose: Purpose;
  /** A hidden check, which alone may read what only hidden checks use. */
  hidden?: boolean;
  /** It lasts until the last of its children has closed the output, not only until it exits. */
  background?: boolean;
  /** What it started ends when it does, and not only with the run. */
  takesChildren?: boolean;
  /** It runs outside the run's sandbox. Never for a command that the model wrote. */
  unconfined?: boolean;
  grant?: Grant;
  /** Its standard input, whole or as it comes. Otherwise that is empty. */
  input?: string | Readable;
  timeoutSeconds: number;
  signal: AbortSignal;
  /** Added to the environment. */
  env?: Record<string, string>;
  /** A file that gets the output as it comes. */
  logPath?: string;
  onOutput?: (chunk: Buffer, stream: Stream) => void;
}

export interface CommandResult {
  end: "exited" | "timed-out" | "aborted";
  /** Null when a signal ended it. */
  exitCode: number | null;
  signal: string | null;
  /** Both streams in the order that they came; only the two ends, if it is very long. */
  output: string;
  seconds: number;
  /** If the output shows that the sandbox, a withheld variable or a full disk was in the way: how, and what allows it. */
  blocked?: string;
}

/** A program and its arguments, with the open files that it gets from number 3 on. */
export interface Launch {
  argv: [string, ...string[]];
  files?: number[];
}
