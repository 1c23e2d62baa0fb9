import type { RunState } from "../../schema/fold/state.ts";
import { loadRun } from "../../store/checkpoint.ts";
import { readJournal } from "../../store/journal-reader.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { UsageError } from "../../util/errors.ts";
import type { Change } from "../../workspace/snapshots.ts";
import { followBranch } from "../../workspace/tracking/branch.ts";
import { finishRestore, restoreTree } from "../../workspace/tracking/files.ts";
import { holdRun } from "./hold.ts";
import { type IgnoredChange, ignoredChanges } from "./ignored-changes.ts";

const SHORTEST_HASH = 7;

export interface Restored {
  tree: string;
  /** The snapshot of what was there before. */
  from: string;
  changes: Change[];
  /** Paths that were left as they are, because ignored files are in their way. */
  blocked: string[];
  /** Ignored folders that have changed since that snapshot, and stay as they are. */
  ignored: IgnoredChange[];
}

/** Puts a run's workspace back as it was at `start`, `best`, `last`, a round, or a snapshot's hash. */
export async function restoreRun(folder: RunFolder, to: string): Promise<Restored> {
  const { state } = loadRun(folder);
  const { tree, time } = snapshotAt(folder, state, to);
  return holdRun(folder, async (run) => {
    if (!(await run.snapshots.has(tree)))
      throw new UsageError(
        `The snapshot "${to}" of run ${folder.id} was dropped to save space. Choose start or best.`,
      );
    await followBranch(run);
    await finishRestore(run);
    const from = await restoreTree(run, tree, "user");
    const reached = run.journal.state.tree ?? tree;
    const [changes, left] = await Promise.all([
      run.snapshots.changes(from, reached),
      run.snapshots.changes(reached, tree),
    ]);
    const folders = [...new Set([...run.snapshots.start.ignored, ...run.snapshots.ignored])];
    const ignored = ignoredChanges(state.workspace, folders, Date.parse(time));
    return { tree, from, changes, blocked: left.map(({ path }) => path), ignored };
  });
}

function snapshotAt(folder: RunFolder, state: RunState, point: string): { tree: string; time: string } {
  if (state.startTree === null)
    throw new UsageError(`Run ${folder.id} changed no file, so there is nothing to restore.`);
  const named = new Map([["start", state.startTree]]);
  for (const { number, latest } of state.attempts) if (latest) named.set(`attempt-${number}`, latest.tree);
  /** When each snapshot was first taken. */
  const times = new Map<string, string>();
  let rounds = 0;
  // The files that a restore leaves are none that the run worked on, until a model goes on from them.
  let isRestored = false;
  for (const { event } of readJournal(folder.journal)) {
    if (event.attempt !== undefined) {
      // One that was stopped in mid-round has work that no check has seen.
      if (event.type === "files.changed" || event.type === "restore.finished")
        named.set(`attempt-${event.attempt}`, event.tree);
    } else if (event.type === "tool.started") isRestored = false;
    else if (event.type === "restore.started") {
      if (event.by === "untildone" && !isRestored) named.set("last", event.from);
      isRestored = true;
    } else if (event.type === "verify.finished") {
      named.set(String(event.round), event.tree);
      rounds = event.round;
    } else if (event.type === "files.changed" || event.type === "restore.finished") {
      if (!times.has(event.tree)) times.set(event.tree, event.time);
    } else if (event.type === "snapshot.taken") {
      if (!times.has(event.tree)) times.set(event.tree, event.time);
      if (!isRestored && event.why !== "restore") named.set("last", event.tree);
    }
  }
  // Each item of a checklist has its own best, and starts from the items before it.
  named.set("best", (state.progress.best ?? state.progress.origin ?? state.latest)?.tree ?? state.startTree);

  const wanted = point.toLowerCase();
  const tree =
    named.get(wanted) ??
    [...times.keys()].find((hash) => wanted.length >= SHORTEST_HASH && hash.startsWith(wanted));
  if (tree) return { tree, time: times.get(tree) ?? state.started };
  throw new UsageError(
    `Run ${folder.id} has no snapshot "${point}". Choose start, best, last${state.attempts.length > 0 ? `, attempt-1 to attempt-${state.attempts.length}` : ""}${rounds ? `, or a round from 1 to ${rounds}` : ""}.`,
  );
}
