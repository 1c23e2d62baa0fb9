import { existsSync } from "node:fs";
import { claim } from "../../run/claim.ts";
import { loadRun } from "../../store/checkpoint.ts";
import { JournalFile } from "../../store/journal.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { UsageError } from "../../util/errors.ts";
import { folderIsGone } from "../../workspace/moved.ts";
import { BranchLeft } from "../../workspace/tracking/branch.ts";
import { snapshotsOf } from "../../workspace/tracking/files.ts";
import type { TrackedRun } from "../../workspace/tracking/stored-run.ts";
import { ChangeTracker } from "../../workspace/tracking/tracker.ts";

/** Works on a run that has no process, and keeps every other run out of its workspace meanwhile. */
export async function holdRun<T>(folder: RunFolder, work: (run: TrackedRun) => Promise<T>): Promise<T> {
  const { workspace } = loadRun(folder).state;
  if (!existsSync(workspace)) throw new UsageError(folderIsGone(folder.id, workspace));
  const lock = await claim(folder, workspace);
  const journal = new JournalFile(folder);
  try {
    const stored = { journal, snapshots: snapshotsOf(journal.state) };
    return await work({ ...stored, tracker: new ChangeTracker(stored) });
  } catch (error) {
    throw error instanceof BranchLeft ? new UsageError(error.message) : error;
  } finally {
    journal.close();
    lock.release();
  }
}
