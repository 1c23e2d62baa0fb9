import { accessSync, constants, readdirSync, type Stats, statfsSync } from "node:fs";
import { codeOf, unlessMissing } from "../../util/errors.ts";
import { decodeName, onDisk } from "../names.ts";
import { isLasting, isStampOf, type Stamp, stampOf } from "./stamp.ts";
import type { FolderWatch } from "./watch.ts";

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. On others, such as a shared folder, a folder's time may lag. */
const EXACT_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];

export interface Found {
  path: string;
  stamp: Stamp;
}

export interface Listed {
  name: string;
  /** Relative to the workspace. */
  path: string;
  location: string | Buffer;
  /** What a scan last found here, if that was a file which a snapshot holds. */
  held?: Found;
}

export interface Listing {
  names: readonly string[];
  entries: readonly Listed[];
}

/** What is in the workspace's folders. One whose stamp is as at the last scan is not read again. */
export class Listings {
  readonly #isExact = new Map<number, boolean>();
  #last = new Map<string, Listing & { stamp: Stamp }>();
  #current = new Map<string, Listing & { stamp: Stamp }>();
  #began = 0;
  /** Told of each folder before it is read. */
  watch: FolderWatch | undefined;

  constructor(private readonly workspace: string) {}

  /** Comes before each scan, so that folders which have gone are forgotten. */
  begin(): void {
    [this.#last, this.#current] = [this.#current, new Map()];
    this.#began = Date.now();
    this.watch?.reset();
  }

  /** Undefined if we may not look inside. `stats` are the folder's, from this scan. */
  of(folder: string, stats: Stats): Listing | undefined {
    if (this.watch && this.#keepsTimes(folder, stats))
      this.watch.add(onDisk(this.workspace, folder), stats.ino);
    else this.watch?.invalidate();
    const known = this.#last.get(folder);
    if (known && isStampOf(known.stamp, stats)) {
      this.#current.set(folder, known);
      return known;
    }
    const names = namesIn(onDisk(this.workspace, folder));
    if (!names) return undefined;
    const entries = names.map((name) => {
      const path = folder + name;
      return { name, path, location: onDisk(this.workspace, path) };
    });
    const listing = { names, entries, stamp: stampOf(stats) };
    if (names.length > 0 && isLasting(listing.stamp, this.#began) && this.#keepsTimes(folder, stats))
      this.#current.set(folder, listing);
    return listing;
  }

  #keepsTimes(folder: string, { dev }: Stats): boolean {
    if (process.platform !== "linux") return false;
    if (!this.#isExact.has(dev)) {
      const type = unlessMissing(() => statfsSync(onDisk(this.workspace, folder)).type);
      this.#isExact.set(dev, EXACT_FILE_SYSTEMS.includes(type ?? 0));
    }
    return this.#isExact.get(dev) === true;
  }
}

function namesIn(folder: string | Buffer): string[] | undefined {
  try {
    accessSync(folder, constants.X_OK);
    const names = readdirSync(folder);
    return names.some((name) => name.includes("\ufffd"))
      ? readdirSync(folder, "buffer").map(decodeName)
      : names;
  } catch (error) {
    if (codeOf(error) === "EACCES" || codeOf(error) === "EPERM") return undefined;
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  }
}
