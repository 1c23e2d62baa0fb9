import { type Observed, statusOf } from "../schema/status.ts";
import { loadRun } from "../store/checkpoint.ts";
import type { RunFolder } from "../store/run-folder.ts";
import { isLocked } from "../util/lock.ts";

/** A run as it stands, seen from any process. */
export function observe(folder: RunFolder): Observed {
  // Asked on both sides of the read, so that a run which starts or ends meanwhile is not taken for crashed.
  const wasLive = isLocked(folder.lock);
  const { state } = loadRun(folder);
  if (state.ending || wasLive || isLocked(folder.lock)) return { state, status: statusOf(state) };
  if (isLocked(folder.supervisorLock)) return { state, status: "waiting", restarting: true };
  return { state, status: "crashed" };
}

/** Whether a run has a process, or is about to be given one. */
export function isLive(folder: RunFolder): boolean {
  return isLocked(folder.lock) || isLocked(folder.supervisorLock);
}
