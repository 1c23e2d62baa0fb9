import { type FSWatcher, readFileSync, watch } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";

/** The user's editor and dev server draw on the same allowance of watches. */
const SHARE_OF_WATCHES = 1 / 4;

/**
 * Knows that no file has changed since the last scan, so that the next can be skipped. It says so only if inotify
 * watched every folder from before it was read. Linux queues an event before the write that caused it returns.
 */
export class FolderWatch {
  readonly #watchers = new Map<string, { inode: number; watcher: FSWatcher }>();
  readonly #limit = allowance() * SHARE_OF_WATCHES;
  #isUnchanged = false;

  /** Comes before each scan. */
  reset(): void {
    this.#isUnchanged = true;
  }

  /** For a scan that failed, or met a folder whose changes we would not hear of. */
  invalidate(): void {
    this.#isUnchanged = false;
  }

  add(folder: string | Buffer, inode: number): void {
    const key = folder.toString("hex");
    if (this.#watchers.get(key)?.inode === inode) return;
    this.#drop(key);
    if (this.#watchers.size >= this.#limit) {
      this.invalidate();
      return;
    }
    // One event says all that we need, and the folder may be gone. The next scan watches it again.
    const onEvent = (): void => {
      this.invalidate();
      this.#drop(key);
    };
    try {
      // Node takes a Buffer for the path, though its types for this overload do not.
      const watcher = watch(folder as string, { persistent: false }, onEvent).on("error", onEvent);
      this.#watchers.set(key, { inode, watcher });
    } catch {
      this.invalidate();
    }
  }

  async isUnchanged(): Promise<boolean> {
    // The event loop reads the queue between these two, wherever in its turn we are now.
    await nextTurn();
    await nextTurn();
    return this.#isUnchanged;
  }

  close(): void {
    this.invalidate();
    for (const key of this.#watchers.keys()) this.#drop(key);
  }

  #drop(key: string): void {
    this.#watchers.get(key)?.watcher.close();
    this.#watchers.delete(key);
  }
}

function allowance(): number {
  try {
    return Number(readFileSync("/proc/sys/fs/inotify/max_user_watches", "utf8"));
  } catch {
    return 0;
  }
}
