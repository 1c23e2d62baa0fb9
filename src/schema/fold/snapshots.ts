import type { EventOf, RunEvent } from "../events/event.ts";
import type { Worktree } from "../events/snapshots.ts";
import type { LifecycleState } from "./lifecycle.ts";
import type { VerificationState } from "./verification.ts";

export interface Commits {
  /** The snapshot whose changes the commits so far hold. */
  tree: string | null;
  /** An event at which the workspace had that snapshot. */
  seq: number;
  count: number;
  /** A commit that has begun and not finished. */
  pending: { commit: string; tree: string; leftOut: string[] } | null;
  /** Files that no commit takes, because the run's changes in them are mixed with the user's. */
  leftOut: string[];
}

export interface SnapshotState {
  startTree: string | null;
  /** The files as we last saw or left them. */
  tree: string | null;
  /** The repository's HEAD as we last saw or left it. */
  head: string | null;
  /** What the user has changed and the baseline does not know of yet, as pairs of snapshots. */
  usersChanges: { from: string; to: string }[];
  /** Large output of the checks, whose changes no snapshot stores. Folders end in "/". */
  unstored: string[];
  /** The newest rollback. */
  rollback: Pick<EventOf<"rollback.finished">, "from" | "tree" | "undone" | "kept"> | null;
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
  /** The user has restored the start, in place of other files that had been checked. */
  isUndone: boolean;
  branch: string | null;
  worktree: Worktree | null;
  /** The worktree is a new one on another machine, and has not been set up yet. */
  hasMoved: boolean;
  commits: Commits;
}

export const NO_SNAPSHOTS: SnapshotState = {
  startTree: null,
  tree: null,
  head: null,
  usersChanges: [],
  unstored: [],
  rollback: null,
  isHandedOver: false,
  left: null,
  seenAt: "",
  checkout: null,
  restoring: null,
  isUndone: false,
  branch: null,
  worktree: null,
  hasMoved: false,
  commits: { tree: null, seq: 0, count: 0, pending: null, leftOut: [] },
};

export function foldSnapshots(
  state: SnapshotState & LifecycleState & VerificationState,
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
        commits: { ...NO_SNAPSHOTS.commits, tree: from, seq: event.seq, count: commits.count },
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
        head: event.head ?? state.head,
        seenAt: event.time,
        left: state.left ?? (isLast ? { tree: event.tree, time: event.time } : null),
        isHandedOver: isLast || (event.why === "restore" && state.isHandedOver),
      };
    }
    case "files.changed": {
      const { from, tree: to, by } = event;
      // What changes between two processes is taken from `left`.
      const isDue = by === "user" && state.kind === "goal" && state.left === null;
      return {
        tree: to,
        usersChanges: isDue ? joined(state.usersChanges, { from, to }) : state.usersChanges,
      };
    }
    case "output.unstored":
      return { unstored: event.paths };
    case "file.writing":
      // What the model writes by hand is source.
      return {
        unstored: state.unstored.filter((path) =>
          path.endsWith("/") ? !event.path.startsWith(path) : event.path !== path,
        ),
      };
    case "head.moved":
      return { head: event.to };
    case "changes.adopted":
      return { left: null, usersChanges: [] };
    case "rollback.finished": {
      const { from, tree, undone, kept } = event;
      return { rollback: { from, tree, undone, kept } };
    }
    case "baseline.finished":
      return { left: null, ...(!event.renewed && { usersChanges: [] }) };
    case "restore.started": {
      const { tree, from, by } = event;
      const isUndone = by === "user" && tree === state.startTree && tree !== (state.latest?.tree ?? tree);
      return { restoring: { tree, from }, isUndone };
    }
    case "run.resumed":
      return { isUndone: false };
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
        head: event.commit,
        commits: { tree, seq: event.seq, count, pending: null, leftOut: [...commits.leftOut, ...leftOut] },
      };
    }
    case "commit.dropped":
      return { commits: { ...commits, pending: null } };
    default:
      return undefined;
  }
}

function joined(
  changes: SnapshotState["usersChanges"],
  next: { from: string; to: string },
): SnapshotState["usersChanges"] {
  const last = changes.at(-1);
  return last?.to === next.from
    ? [...changes.slice(0, -1), { from: last.from, to: next.to }]
    : [...changes, next];
}
