import type { Turn, Worker } from "../agent/worker.ts";
import type { CheckFunction } from "../checks/run-check.ts";
import { turnMustStop } from "../machine/turn.ts";
import type { Shell } from "../process/shell.ts";
import type { McpServer } from "../schema/settings/mcp.ts";
import type { Outputs } from "../store/outputs.ts";
import type { Tool } from "../tools/tool.ts";
import type { TrackedRun } from "../workspace/tracking/stored-run.ts";
import type { Audience } from "./approvals/audience.ts";
import { CheckOutput } from "./checking/check-output.ts";
import type { Extensions } from "./extensions.ts";

/** What a program gives each process of a run in code, because it cannot be stored. */
export interface Supplied {
  /** In place of the built-in tools for files and commands. */
  tools?: readonly Tool[];
  /** The checks that are functions, by name. */
  functions?: Readonly<Record<string, CheckFunction>>;
  /** An editor's own, by name. They count as the user's, and lie over those of the files. */
  mcpServers?: Readonly<Record<string, McpServer>>;
  onText?: (text: string) => void;
  /** The run waits for this once a round is on the record, and fails if it throws. */
  afterRound?: () => Promise<void>;
}

/** The parts of a live run, before it has a worker. */
export interface RunContext extends TrackedRun, Extensions {
  workspace: string;
  shell: Shell;
  outputs: Outputs;
  supplied: Supplied;
  audience: Audience;
  /** Aborts when the run is paused. */
  pausing: AbortSignal;
  /** Aborts then too, and when the time budget runs out. */
  working: AbortSignal;
}

export interface LiveRun extends RunContext {
  worker: Worker;
}

/** A live run that pursues a goal, with what this process has noticed of its files. */
export interface GoalRun extends LiveRun {
  checkOutput: CheckOutput;
  /** The checks whose runner ran all its tests when asked for a few. */
  unselectable: Set<string>;
}

export function goalRunOf(run: LiveRun): GoalRun {
  return { ...run, checkOutput: new CheckOutput(), unselectable: new Set() };
}

/** What the worker's next turn runs under. */
export function turnOf({ working, journal }: RunContext): Turn {
  return { signal: working, mustStop: () => turnMustStop(journal.state) };
}
