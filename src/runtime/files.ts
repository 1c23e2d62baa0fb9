import { relative, resolve } from "node:path";
import type { EventOf } from "../events/event.ts";
import type { RunState } from "../events/fold/state.ts";
import { draftOf } from "../store/atomic-file.ts";
import { RunFolder } from "../store/run-folder.ts";
import { Snapshots } from "../workspace/snapshots.ts";
import type { StoredRun } from "./run.ts";

export function snapshotsOf({ id, workspace, settings }: RunState): Snapshots {
  const progress = settings.progress && relative(workspace, resolve(workspace, settings.progress));
  return new Snapshots(new RunFolder(id).snapshots, workspace, progress ? [progress, draftOf(progress)] : []);
}

export async function takeSnapshot(
  { journal, snapshots }: StoredRun,
  why: EventOf<"snapshot.taken">["why"],
): Promise<string> {
  const tree = await snapshots.take();
  journal.record({ type: "snapshot.taken", tree, why });
  return tree;
}

/** Puts the files back as in `tree`. Gives the snapshot of what was there, so that nothing is lost. */
export async function restoreTree(
  run: StoredRun,
  tree: string,
  by: EventOf<"restore.started">["by"],
): Promise<string> {
  const from = await takeSnapshot(run, "restore");
  run.journal.record({ type: "restore.started", tree, from, by });
  await finishRestore(run);
  return from;
}

/** Does the restore that the journal says has begun, if there is one. */
export async function finishRestore({ journal, snapshots }: StoredRun): Promise<void> {
  const { restoring } = journal.state;
  if (!restoring) return;
  await snapshots.restore(restoring.from, restoring.tree);
  journal.record({ type: "restore.finished", tree: restoring.tree });
}
