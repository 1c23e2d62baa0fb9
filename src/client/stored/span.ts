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
