import { setTimeout as sleep } from "node:timers/promises";
import { isLive } from "../../run/status.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { type Lock, takeLock, workspaceLockPath } from "../../util/lock.ts";

const POLL_MS = 200;

/** The lock of one attempt at a job. It lies outside the run's folder, which the attempt may replace. */
export async function tryJobLock(folder: RunFolder): Promise<Lock | undefined> {
  return isLive(folder) ? undefined : takeLock(workspaceLockPath(folder.path), folder.id, 0);
}

/** An attempt whose batch was killed may still be pausing, or the user may have resumed the run by hand. */
export async function waitForJobLock(run: string, pausing: AbortSignal): Promise<Lock | undefined> {
  for (; !pausing.aborted; await sleep(POLL_MS)) {
    const lock = await tryJobLock(new RunFolder(run));
    if (lock) return lock;
  }
  return undefined;
}
