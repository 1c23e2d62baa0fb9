import { lstatSync, statSync } from "node:fs";
import { tell } from "../agent/tell.ts";
import type { Journal } from "../store/journal.ts";
import { someOf } from "../util/format.ts";
import { onDisk } from "../workspace/names.ts";
import { readStart } from "../workspace/snapshots/start.ts";
import { snapshotsOf } from "../workspace/tracking/files.ts";

const NEWS =
  "The run has moved to a fresh checkout. Your work is there as of the last snapshot, so your newest edits may be missing, and so may ignored files such as builds. Read a file again before you edit it.";

/**
 * If the workspace has been checked out anew since the run last saw it, as in each job of a CI system, has the
 * run's work put back on top of it. This only records what the files are to become: `prepare` writes them.
 */
export async function adoptFreshCheckout(journal: Journal): Promise<void> {
  const { id, goal, worktree, workspace, startTree, tree, restoring, checkout, seenAt } = journal.state;
  if (!goal || worktree || !startTree || !tree) return;
  const start = readStart(journal.folder.snapshots);
  // Not any repository that is there now: the model may have made one.
  if (!start || !isMadeAfter(start.gitDir ?? workspace, seenAt)) return;
  const snapshots = snapshotsOf(journal.state);
  const onto = await snapshots.take();
  // One file from before shows that this is the old checkout, where what is undone was undone on purpose.
  const isOld = (path: string): boolean =>
    (lstatSync(onDisk(workspace, path), { throwIfNoEntry: false })?.ctimeMs ?? 0) <= Date.parse(seenAt);
  if ((await snapshots.list(onto)).some(isOld)) return;

  const after = restoring?.tree ?? tree;
  const replayed = await snapshots.merge({ before: checkout ?? startTree, after, onto });
  journal.record({ type: "checkout.adopted", from: onto, ...replayed });
  tell(journal, NEWS);
  if (replayed.conflicts.length === 0) return;
  const message = `The checkout's own changes are in the way of the run's, which are left out of: ${someOf(replayed.conflicts)}. For the files as the run had them: untildone restore ${id} --to ${tree.slice(0, 10)}`;
  journal.record({ type: "run.warned", message });
}

/** Some file systems keep no time of birth, and then the files alone must tell. */
function isMadeAfter(folder: string, time: string): boolean {
  const born = statSync(folder, { throwIfNoEntry: false })?.birthtimeMs;
  return born !== undefined && (born === 0 || born > Date.parse(time));
}
