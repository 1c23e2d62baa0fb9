import type { RunEvent } from "../events/event.ts";
import type { Worktree } from "../events/snapshots.ts";
import type { LifecycleState } from "./lifecycle.ts";

export interface UsersEdit {
  from: string;
  to: string;
  paths?: string[];
}

export interface Commits {
  /** The snapshot whose changes the commits so far hold. */
  tree: string | null;
  count: number;
  /** A commit that has begun and not finished. */
  pending: { commit: string; tree: string; leftOut: string[] } | null;
  /** What the user has changed since `tree`, as pairs of snapshots: all that differs, or only `paths`. */
  usersEdits: UsersEdit[];
  /** Files that no commit takes, because the run's changes in them are mixed with the user's. */
  leftOut: string[];
}

export interface SnapshotState {
  startTree: string | null;
  /** The files as we last saw or left them. */
  tree: string | null;
  /** What `tree` was before the newest snapshot. */
  previousTree: string | null;
  /** Whether `tree` is how a process left them, so that whatever differs from it is the user's. */
  isHandedOver: boolean;
  /** The tree that a process left when it ended. Whatever differs from it at the next start is the user's. */
  left: { tree: string; time: string } | null;
  /** When the files were last looked at. */
  seenAt: string;
  /** The newest fresh checkout as it was found, if the run has been in any since its start. */
  checkout: string | null;
  /** A restore that has begun and not finished. */
  restoring: { tree: string; from: string } | null;
  branch: string | null;
  worktree: Worktree | null;
  /** The worktree is a new one on another machine, and has not been set up yet. */
  hasMoved: boolean;
  commits: Commits;
}

export const NO_SNAPSHOTS: SnapshotState = {
  startTree: null,
  tree: null,
  previousTree: null,
  isHandedOver: false,
  left: null,
  seenAt: "",
  checkout: null,
  restoring: null,
  branch: null,
  worktree: null,
  hasMoved: false,
  commits: { tree: null, count: 0, pending: null, usersEdits: [], leftOut: [] },
};

export function foldSnapshots(
  state: SnapshotState & LifecycleState,
  event: RunEvent,
): Partial<SnapshotState> | undefined {
  const { commits } = state;
  switch (event.type) {
    case "run.started":
      return { worktree: event.worktree ?? null };
    case "run.moved":
      // No user has been at a new worktree. What differs there, the setup has made.
      return { worktree: event.worktree, hasMoved: true, isHandedOver: false, left: null };
    case "checkout.adopted": {
      const { from, tree, time } = event;
      return {
        checkout: from,
        seenAt: time,
        tree: from,
        restoring: { from, tree },
        // Even after a crash, since no model has been at these files: what is new in them is the user's.
        left: state.left ?? { tree: state.restoring?.tree ?? state.tree ?? from, time: state.seenAt },
        // The earlier commits may have stayed behind in the old checkout.
        commits: { ...NO_SNAPSHOTS.commits, tree: from, count: commits.count },
      };
    }
    case "snapshot.taken": {
      // A process that stops before a new worktree is set up leaves that to the next, and hands nothing over.
      const hasMoved = state.hasMoved && event.why === "end";
      const isLast = event.why === "end" && !hasMoved;
      return {
        hasMoved,
        startTree: state.startTree ?? event.tree,
        tree: event.tree,
        previousTree: state.tree,
        seenAt: event.time,
        left: state.left ?? (isLast ? { tree: event.tree, time: event.time } : null),
        isHandedOver: isLast || (event.why === "restore" && state.isHandedOver),
        commits: state.isHandedOver ? withUsersEdit(state, state.tree, event.tree) : commits,
      };
    }
    case "changes.adopted":
      // Those made between two processes are on the list already.
      if (state.left !== null) return { left: null };
      return { commits: withUsersEdit(state, state.previousTree, state.tree, event.paths) };
    case "baseline.finished":
      return { left: null };
    case "restore.started":
      return { restoring: { tree: event.tree, from: event.from } };
    case "restore.finished":
      return { restoring: null, tree: event.tree };
    case "branch.adopted":
      return { branch: event.branch };
    case "commit.started": {
      const { commit, tree, left_out: leftOut } = event;
      return { commits: { ...commits, pending: { commit, tree, leftOut } } };
    }
    case "commit.finished": {
      const { tree = commits.tree, leftOut = [] } = commits.pending ?? {};
      const count = commits.count + 1;
      return {
        commits: { tree, count, pending: null, usersEdits: [], leftOut: [...commits.leftOut, ...leftOut] },
      };
    }
    case "commit.dropped":
      return { commits: { ...commits, pending: null } };
    default:
      return undefined;
  }
}

function withUsersEdit(
  { settings, commits }: SnapshotState & LifecycleState,
  from: string | null,
  to: string | null,
  paths?: string[],
): Commits {
  if (!settings.commit || from === null || to === null || from === to) return commits;
  return { ...commits, usersEdits: [...commits.usersEdits, { from, to, paths }] };
}
