import { type Journal, JournalFile } from "../store/journal.ts";
import type { RunFolder } from "../store/run-folder.ts";
import { takeLock } from "../util/lock.ts";
import { endingOf } from "./ending.ts";
import { Notifier } from "./monitors/notify.ts";

/** Adds to the journal of a run that has no process. False, and nothing is done, if it has one. */
export async function atRest(folder: RunFolder, change: (journal: JournalFile) => void): Promise<boolean> {
  const lock = await takeLock(folder.lock, String(process.pid));
  if (!lock) return false;
  let journal: JournalFile | undefined;
  const notifier = new Notifier();
  try {
    journal = new JournalFile(folder);
    notifier.follow(journal);
    change(journal);
  } finally {
    journal?.close();
    lock.release();
  }
  await notifier.finish();
  return true;
}

/** Gives a crashed run an ending, so that nothing restarts it. A run that has one keeps it. */
export function endAbruptly(journal: Journal, outcome: "paused" | "failed", reason: string): void {
  if (journal.state.ending) return;
  journal.record({ ...endingOf(journal.state, { outcome, error: reason }), abrupt: true });
}
