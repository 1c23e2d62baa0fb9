import type { RunFolder } from "../store/run-folder.ts";
import { UsageError } from "../util/errors.ts";
import { holderOf, type Lock, takeLock, workspaceLockPath } from "../util/lock.ts";

/** Takes the workspace's lock, so that one run works there, and the run's own, which shows that it lives. */
export async function claim(folder: RunFolder, workspace: string): Promise<Lock> {
  const path = workspaceLockPath(workspace);
  const workspaceLock = await takeLock(path, folder.id);
  if (!workspaceLock) {
    const holder = holderOf(path);
    throw new UsageError(`Run ${holder} is working in ${workspace}. See it with: untildone status ${holder}`);
  }
  folder.create();
  const runLock = await takeLock(folder.lock, String(process.pid));
  if (!runLock) {
    workspaceLock.release();
    throw new UsageError(`Run ${folder.id} is already running, as process ${holderOf(folder.lock)}.`);
  }
  return {
    release(): void {
      runLock.release();
      workspaceLock.release();
    },
  };
}
