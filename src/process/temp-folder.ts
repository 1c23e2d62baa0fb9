import { mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { codeOf } from "../util/errors.ts";
import { plural } from "../util/format.ts";
import type { TempFolders } from "./sandbox/backend.ts";
import { SHARED_FOLDER } from "./sandbox/mounts.ts";

/** About what starting a command and reporting a check need. */
const PROBE = Buffer.alloc(64 * 1024);

/** The commands' temporary folder. If they fill it, what they wrote is removed, since no check could run otherwise. */
export class TempFolder implements TempFolders {
  readonly temp: string;
  readonly #stamp: string;
  #hadRoomAt = Date.now();
  #removed = 0;

  /** `folder` is the run's, and holds our own files too. */
  constructor(readonly folder: string) {
    this.temp = join(folder, "tmp");
    // Made now, because a full disk has no room for it.
    this.#stamp = join(folder, "stamp");
    writeFileSync(this.#stamp, "");
  }

  /** Makes sure that it is there and has room. If it is full, the files written after `since` go. */
  prepare(since = this.#hadRoomAt): void {
    const now = Date.now();
    if (this.#isFull()) this.#removeNewerThan(since);
    else this.#hadRoomAt = now;
    // Each time, because a command or the system's cleaner may have removed it.
    mkdirSync(this.temp, { recursive: true, mode: 0o700 });
  }

  /** What the model and the user must be told, once. */
  takeNotice(): string | undefined {
    const removed = this.#removed;
    this.#removed = 0;
    if (removed === 0) return undefined;
    return `The disk that holds $TMPDIR filled up, so what had just been written there was removed (${plural(removed, "file")}). Write less there, or start untildone with TMPDIR on a larger disk.`;
  }

  /** By a write, because free blocks say nothing of quotas or inodes. */
  #isFull(): boolean {
    const probe = join(this.folder, "probe");
    try {
      writeFileSync(probe, PROBE);
      return false;
    } catch (error) {
      return codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";
    } finally {
      rmSync(probe, { force: true });
    }
  }

  /** By find(1), which follows no link even if a command swaps one in while it works. */
  #removeNewerThan(since: number): void {
    // File times come from a coarser clock, which can be a tick behind.
    const time = new Date(since - 20);
    utimesSync(this.#stamp, time, time);
    const roots = [this.temp, join(this.folder, SHARED_FOLDER)];
    const { stdout = "" } = execaSync(
      "find",
      [...roots, "-type", "f", "-newer", this.#stamp, "-delete", "-print0"],
      {
        cwd: "/",
        env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
        extendEnv: false,
        reject: false,
      },
    );
    this.#removed += stdout.split("\0").length - 1;
  }
}
