import * as fs from "node:fs";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { draftOf } from "../../util/atomic-file.ts";
import { codeOf, unlessMissing } from "../../util/errors.ts";
import type { Git } from "../git.ts";
import { decodeName, foldersOf, onDisk } from "../names.ts";
import { eachBlob } from "./blobs.ts";
import { differences } from "./differences.ts";
import { LINK, readModes, usualPermissions } from "./modes.ts";
import type { Start } from "./start.ts";

/** Writes snapshots into a folder. It never follows a link, and removes nothing that it was not told to. */
export class Checkout {
  constructor(
    private readonly git: Git,
    private readonly root: string,
    private readonly start: Pick<Start, "umask" | "folders">,
    /** Whether the files are the user's, and must outlast a power cut. */
    private readonly isDurable: boolean,
  ) {}

  /** Gives the paths that were left as they are, for a closed folder or for ignored files in their way. */
  async apply(from: string, to: string, only?: ReadonlySet<string>): Promise<string[]> {
    const [all, modes] = await Promise.all([differences(this.git, from, to), readModes(this.git, to)]);
    const changes = only ? all.filter(({ path }) => only.has(path)) : all;
    const blocked = new Set<string>();
    const attempt = (path: string, work: () => boolean): void => {
      if (!unlessDenied(work)) blocked.add(path);
    };
    for (const { path, status } of changes) if (status === "deleted") attempt(path, () => this.#remove(path));

    const writes = changes.flatMap(({ path, entry }) => (entry ? [{ path, ...entry }] : []));
    const open = new Set<string>();
    for (const { path } of writes) attempt(path, () => this.#makeRoom(path, open));
    const possible = writes.filter(({ path }) => !blocked.has(path));
    await eachBlob(this.git, possible, ({ path, mode }, content) =>
      this.#write(path, mode, modes.get(path) ?? usualPermissions(mode, this.start.umask), content),
    );

    for (const { path } of changes.filter(({ status, entry }) => status === "modified" && !entry)) {
      const stats = this.#isReachable(path) ? this.#stat(path) : undefined;
      if (!stats?.isFile()) continue;
      const usual = (stats.mode & 0o100 ? 0o777 : 0o666) & ~this.start.umask;
      fs.chmodSync(this.#at(path), modes.get(path) ?? usual);
    }
    return [...blocked];
  }

  /** Makes the folders that were empty at the start, which no tree can hold. */
  addEmptyFolders(): void {
    for (const folder of Object.keys(this.start.folders)) this.#makeFolders(`${folder}.`);
  }

  #remove(path: string): boolean {
    if (!this.#isReachable(path) || this.#stat(path)?.isDirectory()) return true;
    for (const file of [path, draftOf(path)]) unlessMissing(() => fs.unlinkSync(this.#at(file)));
    for (const folder of foldersOf(path).reverse()) {
      if (folder in this.start.folders || !this.#removeIfEmpty(folder)) break;
    }
    return true;
  }

  /** `open` gathers the folders that are there, and can be written. */
  #makeRoom(path: string, open: Set<string>): boolean {
    if (!open.has(dirname(path))) {
      if (!this.#makeFolders(path)) return false;
      fs.accessSync(this.#at(dirname(path)), fs.constants.W_OK);
      open.add(dirname(path));
    }
    return !this.#stat(path)?.isDirectory() || this.#removeHollow(path);
  }

  #makeFolders(path: string): boolean {
    return foldersOf(path).every((folder) => {
      const stats = this.#stat(folder);
      if (stats) return stats.isDirectory();
      const mode = this.start.folders[folder];
      // We must be able to write into it.
      fs.mkdirSync(this.#at(folder), mode === undefined ? undefined : mode | 0o700);
      return true;
    });
  }

  async #write(
    path: string,
    mode: string,
    permissions: number,
    content: AsyncIterable<Buffer>,
  ): Promise<void> {
    const draft = this.#at(draftOf(path));
    const owner = process.getuid?.() === 0 && (this.#stat(path) ?? this.#stat(dirname(path)));
    if (this.#stat(draftOf(path))) fs.rmSync(draft);
    try {
      if (mode === LINK) fs.symlinkSync(await buffer(content), draft);
      else await this.#fill(draft, content);
      if (owner) fs.lchownSync(draft, owner.uid, owner.gid);
      if (mode !== LINK) fs.chmodSync(draft, permissions);
      fs.renameSync(draft, this.#at(path));
    } catch (error) {
      fs.rmSync(draft, { force: true });
      throw error;
    }
  }

  async #fill(file: string | Buffer, content: AsyncIterable<Buffer>): Promise<void> {
    const descriptor = fs.openSync(file, "wx", 0o600);
    try {
      for await (const piece of content) fs.writeFileSync(descriptor, piece);
      if (this.isDurable) fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  /** Removes a folder that holds only folders. */
  #removeHollow(folder: string): boolean {
    const inside = fs.readdirSync(this.#at(folder), "buffer").map((name) => `${folder}/${decodeName(name)}`);
    const isCleared = inside.every((path) => this.#stat(path)?.isDirectory() && this.#removeHollow(path));
    return isCleared && this.#removeIfEmpty(folder);
  }

  #removeIfEmpty(folder: string): boolean {
    try {
      unlessMissing(() => fs.rmdirSync(this.#at(folder)));
      return true;
    } catch {
      return false;
    }
  }

  #isReachable(path: string): boolean {
    return foldersOf(path).every((folder) => this.#stat(folder)?.isDirectory() ?? true);
  }

  #stat(path: string): fs.Stats | undefined {
    return fs.lstatSync(this.#at(path), { throwIfNoEntry: false });
  }

  /** Without a folder's slash, which would lead through a link. */
  #at(path: string): string | Buffer {
    return onDisk(this.root, path.replace(/\/$/, ""));
  }
}

function unlessDenied(work: () => boolean): boolean {
  try {
    return work();
  } catch (error) {
    if (codeOf(error) === "EACCES" || codeOf(error) === "EPERM") return false;
    throw error;
  }
}
