import { declarationsOf } from "../extensions/declarations.ts";
import type { Declaration } from "../extensions/declared.ts";
import { Hooks } from "../extensions/hooks/hooks.ts";
import type { Shell } from "../process/shell.ts";
import type { Journal } from "../store/journal.ts";
import { warnAtStart } from "../store/warn.ts";
import { Paused } from "../util/interruptions.ts";
import type { ChangeTracker } from "../workspace/tracking/tracker.ts";

/** What the user has set up to run beside a run. */
export interface Extensions {
  hooks: Hooks;
  mcp: { declarations: readonly Declaration[]; connections: Set<{ close(): Promise<void> }> };
}

/** Finds them, and starts nothing. `halted` aborts when a hook pauses the run. */
export async function extensionsOf(
  journal: Journal,
  shell: Shell,
  tracker: ChangeTracker,
): Promise<Extensions & { halted: AbortSignal }> {
  const declared = await declarationsOf(journal.state, warnAtStart(journal));
  const halting = new AbortController();
  const halt = (reason: string): never => {
    halting.abort(new Paused(reason));
    throw halting.signal.reason;
  };
  return {
    hooks: new Hooks(declared.hooks, { journal, shell, tracker, halt }),
    mcp: { declarations: declared.mcp, connections: new Set() },
    halted: halting.signal,
  };
}

/** Each starts again at its next call. */
export async function stopServers({ mcp }: Extensions): Promise<void> {
  await Promise.all([...mcp.connections].map((connection) => connection.close()));
}
