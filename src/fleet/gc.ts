import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { collectClones, type GcOptions, isIdle } from "../client/job/gc.ts";
import { UsageError } from "../util/errors.ts";
import { takeLock } from "../util/lock.ts";
import { BatchFolder } from "./folder.ts";

/** Removes idle clones, and the records of batches whose file is gone. Gives their paths. */
export async function collectBatches(options: GcOptions): Promise<string[]> {
  const removed: string[] = [];
  for (const folder of BatchFolder.all()) if (await collectRecord(folder, options)) removed.push(folder.path);
  return [...removed, ...(await collectClones(options))];
}

/** While its file exists a record stays, since the batch would otherwise repeat what is done. */
async function collectRecord(folder: BatchFolder, { olderThanSeconds, dryRun }: GcOptions): Promise<boolean> {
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
