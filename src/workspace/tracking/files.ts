import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { EventOf } from "../../schema/events/event.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { stateFolder } from "../../util/folders.ts";
import { someOf } from "../../util/format.ts";
import { Paused } from "../../util/interruptions.ts";
import { headOf } from "../branch.ts";
import { folderIsGone } from "../moved.ts";
import { removeTemporaryFiles } from "../snapshots/store.ts";
import { Snapshots } from "../snapshots.ts";
import { followBranch, holdBranch } from "./branch.ts";
import type { TrackedRun } from "./stored-run.ts";

export function snapshotsOf({ id, workspace, settings, unstored }: RunState): Snapshots {
  const ours = [
    stateFolder(),
    join(stateFolder(), "runs"),
    ...(settings.progress ? [settings.progress] : []),
  ];
  const excluded = ours.map((path) => relative(workspace, resolve(workspace, path)));
  const snapshots = new Snapshots(new RunFolder(id).snapshots, workspace, excluded);
  snapshots.leaveUnstored(unstored);
  return snapshots;
}

/** Pauses a goal rather than take another branch's files for its own. */
export async function takeSnapshot(run: TrackedRun, why: EventOf<"snapshot.taken">["why"]): Promise<string> {
  const { journal, tracker } = run;
  const { id, workspace, after } = journal.state;
  if (why === "resume") await followBranch(run);
  if (why !== "verify" && after === "crashed" && !journal.state.attempt)
    removeTemporaryFiles(journal.folder.snapshots);
  try {
    if (!existsSync(workspace)) throw new Paused(folderIsGone(id, workspace));
    const tree = await tracker.take();
    // After the take, so that a switch in the middle of it is caught too.
    if (journal.state.goal || why === "start") await holdBranch(run);
    const head = journal.state.head === null ? await headOf(workspace) : undefined;
    journal.record({ type: "snapshot.taken", tree, why, head });
    if (why === "start") warnOfSkippedFiles(run);
    return tree;
  } catch (error) {
    // With no last snapshot, a resume is as wary as after a crash.
    if (error instanceof Paused && why === "end" && journal.state.tree) return journal.state.tree;
    throw error;
  }
}

/**
 * Puts the files back as in a snapshot, which may depend on how they are now. Gives the snapshot of what was
 * there, so that nothing is lost.
 */
export async function restoreTree(
  run: TrackedRun,
  target: string | (() => Promise<string>),
  by: EventOf<"restore.started">["by"],
): Promise<string> {
  const seen = await takeSnapshot(run, "restore");
  const wanted = typeof target === "string" ? target : await target();
  // Working that out takes a moment, in which the user may have saved a file or switched branch.
  const from = typeof target === "string" ? seen : await takeSnapshot(run, "restore");
  const { tree } = await run.snapshots.merge({ before: seen, after: from, onto: wanted }, () => "after");
  run.journal.record({ type: "restore.started", tree, from, by });
  await complete(run, from, tree);
  return from;
}

/** Does the rest of a restore that was cut short, if there is one, but spares what has been changed since. */
export async function finishRestore(run: TrackedRun): Promise<void> {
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

async function complete(run: TrackedRun, from: string, tree: string): Promise<void> {
  const { journal, snapshots } = run;
  const blocked = await snapshots.restore(from, tree);
  if (blocked.length > 0) {
    const message = `Not restored, because of ignored files in the way or a read-only folder: ${someOf(blocked)}.`;
    journal.record({ type: "run.warned", message });
  }
  const reached = blocked.length > 0 ? await snapshots.graft(tree, await snapshots.take(), blocked) : tree;
  journal.record({ type: "restore.finished", tree: reached });
}

function warnOfSkippedFiles({ journal, snapshots }: TrackedRun): void {
  const { tooLarge, unreadable = [] } = snapshots.start;
  const warn = (paths: string[], what: string): void => {
    if (paths.length > 0) journal.record({ type: "run.warned", message: `${what}: ${someOf(paths)}.` });
  };
  warn(tooLarge, "No snapshot holds files over 1 GiB, so these cannot be restored");
  warn(unreadable, "Skipped in snapshots and copies, because you may not read them");
}

/**
 * Makes in the workspace the change that leads from `before` to `after`. Lines that have changed since then stay,
 * and their files are given.
 */
export async function applyChange(run: TrackedRun, before: string, after: string): Promise<string[]> {
  let conflicts: string[] = [];
  const merge = async (): Promise<string> => {
    const onto = run.journal.state.tree ?? before;
    const merged = await run.snapshots.merge({ before, after, onto }, () => "onto");
    ({ conflicts } = merged);
    return merged.tree;
  };
  await restoreTree(run, merge, "untildone");
  return conflicts;
}
