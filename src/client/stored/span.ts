import type { ChangedFile } from "../../schema/changes.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { Observed } from "../../schema/status.ts";
import type { Snapshots } from "../../workspace/snapshots.ts";
import { snapshotsOf } from "../../workspace/tracking/files.ts";

export interface Span {
  snapshots: Snapshots;
  from: string;
  to: string;
}

/** From a run's first snapshot to its newest, or while it runs, to the files as they are. */
export async function spanOf({ state, status }: Observed): Promise<Span | undefined> {
  const { startTree: from, tree } = state;
  if (!from || !tree) return undefined;
  const snapshots = snapshotsOf(state);
  return { snapshots, from, to: status === "running" ? await snapshots.peek() : tree };
}

export async function changedFiles(
  run: RunState,
  [from, to]: readonly (string | null)[],
): Promise<ChangedFile[]> {
  if (!from || !to || from === to) return [];
  const snapshots = snapshotsOf(run);
  const [changes, stat] = await Promise.all([snapshots.changes(from, to), snapshots.stat(from, to)]);
  const lines = new Map(stat.map((file) => [file.path, file]));
  return changes.map((change) => ({ ...change, added: 0, removed: 0, ...lines.get(change.path) }));
}

/** The diff between two of a run's snapshots, of all files or of these. */
export function diffBetween(run: RunState, from: string, to: string, paths?: string[]): Promise<string> {
  return snapshotsOf(run).diff(from, to, paths);
}
