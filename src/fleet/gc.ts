import { existsSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { UsageError, unlessMissing } from "../util/errors.ts";
import { takeLock } from "../util/lock.ts";
import { Git } from "../workspace/git.ts";
import { inTurnAt } from "../workspace/worktree.ts";
import { BatchFolder } from "./folder.ts";
import { clonesFolder } from "./job/repository.ts";

/** A job that has just brought a clone up to date has no worktree in it yet. */
const STARTING_SECONDS = 3600;

interface Terms {
  olderThanSeconds: number;
  dryRun: boolean;
}

/** Removes idle clones, and the records of batches whose file is gone. Gives their paths. */
export async function collectBatches(terms: Terms): Promise<string[]> {
  const removed: string[] = [];
  for (const folder of BatchFolder.all()) if (await collectRecord(folder, terms)) removed.push(folder.path);
  for (const clone of inside(clonesFolder()).flatMap(inside))
    if (await inTurnAt(clone, () => collectClone(clone, terms))) removed.push(clone);
  return removed;
}

/** While its file exists a record stays, since the batch would otherwise repeat what is done. */
async function collectRecord(folder: BatchFolder, { olderThanSeconds, dryRun }: Terms): Promise<boolean> {
  const lock = await takeLock(folder.lock, String(process.pid), 0);
  if (!lock) return false;
  try {
    const record = folder.record();
    if (record && (existsSync(record.file) || !isIdle(join(folder.path, "batch.json"), olderThanSeconds)))
      return false;
    if (!dryRun) rmSync(folder.path, { recursive: true, force: true });
    return true;
  } catch (error) {
    // Damaged, or a newer untildone's.
    if (error instanceof UsageError) return false;
    throw error;
  } finally {
    lock.release();
  }
}

async function collectClone(clone: string, { olderThanSeconds, dryRun }: Terms): Promise<boolean> {
  const gitDir = join(clone, ".git");
  if (!isIdle(gitDir, Math.max(olderThanSeconds, STARTING_SECONDS))) return false;
  if (inside(join(gitDir, "worktrees")).length > 0) return false;
  const unpushed = ["rev-list", "--max-count=1", "--branches=untildone", "--not", "--remotes"];
  if ((await new Git(clone, { GIT_DIR: gitDir }).ask(unpushed)) !== "") return false;
  if (dryRun) return true;
  // In one step, so that a kill leaves nothing that passes for a clone.
  rmSync(`${clone}.draft`, { recursive: true, force: true });
  renameSync(clone, `${clone}.draft`);
  rmSync(`${clone}.draft`, { recursive: true, force: true });
  return true;
}

function isIdle(path: string, seconds: number): boolean {
  const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  return changed !== undefined && Date.now() - changed >= seconds * 1000;
}

function inside(folder: string): string[] {
  const entries = unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
}
