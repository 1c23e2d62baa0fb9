import type { Program } from "../../process/program.ts";
import type { Effort } from "../../schema/settings/model.ts";
import type { TranscriptWriter } from "./transcript-writer.ts";

/** One agent program: how it is started, and how what it prints is read. */
export interface AgentProgram {
  /** As a person would call it. */
  name: string;
  /** Its command, where that is known and can be looked for. */
  command?: string;
  /** What it tells us of its work. */
  reports: readonly ("steps" | "tokens" | "cost")[];
  /** What to type to install it, and to sign in. */
  advice?: { install: string; signIn: string };
  /** Gives its last reply. Rejects with an `AgentFailure` if it failed, and with anything once the signal aborts. */
  run(invocation: Invocation): Promise<string>;
}

/** What one process of an agent is to do, and the means for it. */
export interface Invocation {
  prompt: string;
  /** The session to go on with. */
  session: string | undefined;
  model: string | undefined;
  effort: Effort | undefined;
  workspace: string;
  /** The user was told that a subscription pays. */
  isSubscription: boolean;
  /** The run has no sandbox, though the user did not turn it off. */
  needsOwnSandbox: boolean;
  transcript: TranscriptWriter;
  signal: AbortSignal;
  /**
   * Starts a command line with the agent's login. It is ended when `run` is over or the signal aborts. One that
   * is given no `input` is talked to, and first gets a moment to stop by itself.
   */
  start(line: string, input?: string): Program;
  /** Why the run's rules forbid this command, if they do. */
  refusalOf(command: string): Promise<string | undefined>;
}

/** In the agent's own words. */
export class AgentFailure extends Error {
  constructor(
    message: string,
    /** What it told us besides. `resetsAt` is in milliseconds since 1970. */
    readonly known: { resetsAt?: number; exitCode?: number | null; isSessionLost?: boolean } = {},
  ) {
    super(message);
  }
}
