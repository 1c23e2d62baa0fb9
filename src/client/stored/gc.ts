import { existsSync, lstatSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { reapEarlier } from "../../process/reaper.ts";
import type { Worktree } from "../../schema/events/snapshots.ts";
import { loadRun } from "../../store/checkpoint.ts";
import { firstLine } from "../../store/journal-reader.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { messageOf, unlessMissing } from "../../util/errors.ts";
import { isLocked, takeLock, workspaceLocks } from "../../util/lock.ts";
import { Git } from "../../workspace/git.ts";
import { removeTemporaryFiles } from "../../workspace/snapshots/store.ts";
import { removeWorktree } from "../../workspace/worktree.ts";

/** A folder with no event in it may belong to a run that is about to take its lock. */
const STARTING_SECONDS = 60;

export interface Collected {
  removed: { run: string; bytes: number }[];
  /** Runs that are old enough, and why they stay. */
  kept: { run: string; reason: string }[];
}

interface Terms {
  olderThanSeconds: number;
  dryRun: boolean;
}

/** Removes runs in which nothing has happened for long, and what crashes left beside the others. */
export async function collectGarbage(terms: Terms): Promise<Collected> {
  const collected: Collected = { removed: [], kept: [] };
  for (const folder of RunFolder.evenEmpty()) {
    try {
      await collect(folder, terms, collected);
    } catch (error) {
      collected.kept.push({ run: folder.id, reason: messageOf(error) });
    }
  }
  for (const name of terms.dryRun ? [] : (unlessMissing(() => readdirSync(workspaceLocks())) ?? []))
    (await takeLock(join(workspaceLocks(), name), "", 0))?.release();
  return collected;
}

async function collect(
  folder: RunFolder,
  { olderThanSeconds, dryRun }: Terms,
  into: Collected,
): Promise<void> {
  if (isLocked(folder.supervisorLock)) return;
  const folderAge = secondsSince(statSync(folder.path).mtimeMs);
  if (!firstLine(folder.journal) && folderAge < STARTING_SECONDS) return;
  // Held to the end, so that no resume starts in a folder that is going.
  const lock = await takeLock(folder.lock, String(process.pid), 0);
  if (!lock) return;
  try {
    const state = firstLine(folder.journal) ? loadRun(folder).state : undefined;
    if (!dryRun && (!state?.ending || state.ending.abrupt)) await clearAfterCrash(folder);
    if (state && secondsSince(Date.parse(state.time)) < olderThanSeconds) return;

    const worktree = state?.worktree;
    const reason = worktree && (await unmergedWork(worktree));
    if (reason) return void into.kept.push({ run: folder.id, reason });
    const bytes = sizeOf(folder.path) + (worktree ? sizeOf(dirname(worktree.root)) : 0);
    if (!dryRun) {
      if (worktree && existsSync(worktree.root)) await removeWorktree(worktree);
      // First, so that a kill leaves no run that seems whole.
      rmSync(folder.journal, { force: true });
      rmSync(folder.path, { recursive: true, force: true });
    }
    into.removed.push({ run: folder.id, bytes });
  } finally {
    lock.release();
  }
}

async function clearAfterCrash(folder: RunFolder): Promise<void> {
  await reapEarlier(folder.id);
  removeTemporaryFiles(folder.snapshots);
  for (const path of [folder.socket, folder.supervisorLock, folder.file("reserve")])
    rmSync(path, { force: true });
}

/** Whatever git cannot vouch for counts as work. */
async function unmergedWork({ origin, root }: Worktree): Promise<string | undefined> {
  if (!existsSync(root)) return undefined;
  const git = new Git(root, { GIT_OPTIONAL_LOCKS: "0" });
  const changes = await git.ask([
    "status",
    "--porcelain",
    "--untracked-files=normal",
    "--ignore-submodules=none",
  ]);
  if (changes !== "") return `${root} holds work that is not committed.`;
  const head = await git.text(["rev-parse", "HEAD"]);
  const isMerged = await new Git(origin).isAncestor(head, "HEAD");
  return isMerged ? undefined : `${root} holds commits that are not merged into ${origin}.`;
}

function secondsSince(time: number): number {
  return (Date.now() - time) / 1000;
}

function sizeOf(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return readdirSync(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0);
}
