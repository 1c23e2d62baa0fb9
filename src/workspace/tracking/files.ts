import { join, relative, resolve } from "node:path";
import type { EventOf } from "../../schema/events/event.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { stateFolder } from "../../util/folders.ts";
import { someOf } from "../../util/format.ts";
import { Snapshots } from "../snapshots.ts";
import { BranchLeft, followBranch, holdBranch } from "./branch.ts";
import type { StoredRun } from "./stored-run.ts";

export function snapshotsOf({ id, workspace, settings }: RunState): Snapshots {
  const ours = [
    stateFolder(),
    join(stateFolder(), "runs"),
    ...(settings.progress ? [settings.progress] : []),
  ];
  const excluded = ours.map((path) => relative(workspace, resolve(workspace, path)));
  return new Snapshots(new RunFolder(id).snapshots, workspace, excluded);
}

/** Pauses a goal rather than take another branch's files for its own. */
export async function takeSnapshot(run: StoredRun, why: EventOf<"snapshot.taken">["why"]): Promise<string> {
  const { journal, snapshots } = run;
  if (why === "resume") await followBranch(run);
  const tree = await snapshots.take();
  try {
    // After the take, so that a switch in the middle of it is caught too.
    if (journal.state.goal || why === "start") await holdBranch(run);
  } catch (error) {
    // With no last snapshot, a resume is as wary as after a crash.
    if (error instanceof BranchLeft && why === "end") return journal.state.tree ?? tree;
    throw error;
  }
  journal.record({ type: "snapshot.taken", tree, why });
  if (why === "start") warnOfLargeFiles(run);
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
  await complete(run, from, tree);
  return from;
}

/** Does the rest of a restore that was cut short, if there is one, but spares what has been changed since. */
export async function finishRestore(run: StoredRun): Promise<void> {
  const { journal, snapshots } = run;
  if (!journal.state.restoring) return;
  const { from, tree } = journal.state.restoring;
  await followBranch(run);
  const now = await takeSnapshot(run, "restore");
  const undone = new Set((await snapshots.changes(tree, now)).map(({ path }) => path));
  const edited = (await snapshots.changes(from, now))
    .map(({ path }) => path)
    .filter((path) => undone.has(path));
  await complete(run, now, await snapshots.graft(tree, now, edited));
}

async function complete(run: StoredRun, from: string, tree: string): Promise<void> {
  const { journal, snapshots } = run;
  const blocked = await snapshots.restore(from, tree);
  if (blocked.length > 0) {
    const message = `Not restored, because of ignored files in the way or a read-only folder: ${someOf(blocked)}.`;
    journal.record({ type: "run.warned", message });
  }
  journal.record({ type: "restore.finished", tree: blocked.length > 0 ? await snapshots.take() : tree });
}

function warnOfLargeFiles({ journal, snapshots }: StoredRun): void {
  const large = snapshots.start.tooLarge;
  if (large.length === 0) return;
  const message = `No snapshot holds files over 1 GiB, so these cannot be restored: ${someOf(large)}.`;
  journal.record({ type: "run.warned", message });
}
