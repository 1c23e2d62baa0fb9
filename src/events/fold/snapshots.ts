import type { RunEvent } from "../event.ts";

export interface SnapshotState {
  startTree: string | null;
  /** The files as we last saw or left them. */
  tree: string | null;
  /** A restore that has begun and not finished. */
  restoring: { tree: string; from: string } | null;
}

export const NO_SNAPSHOTS: SnapshotState = { startTree: null, tree: null, restoring: null };

export function foldSnapshots(state: SnapshotState, event: RunEvent): Partial<SnapshotState> | undefined {
  switch (event.type) {
    case "snapshot.taken":
      return { startTree: state.startTree ?? event.tree, tree: event.tree };
    case "restore.started":
      return { restoring: { tree: event.tree, from: event.from } };
    case "restore.finished":
      return { restoring: null, tree: event.tree };
    default:
      return undefined;
  }
}
