import { posix } from "node:path";
import type { Snapshots } from "../../workspace/snapshots.ts";

export const LINK = "120000";
export const EXECUTABLE = "100755";

export interface TreeEntry {
  mode: string;
  hash: string;
}

/** A snapshot, open for reading. */
export class Reference {
  readonly #read = new Map<string, Promise<Buffer | undefined>>();

  private constructor(
    private readonly snapshots: Snapshots,
    readonly tree: string,
    readonly entries: ReadonlyMap<string, TreeEntry>,
  ) {}

  static async of(snapshots: Snapshots, tree: string): Promise<Reference> {
    const entries = await snapshots.entries(tree);
    return new Reference(snapshots, tree, new Map(entries.map((entry) => [entry.path, entry])));
  }

  get paths(): string[] {
    return [...this.entries.keys()];
  }

  has(path: string): boolean {
    return this.entries.has(path);
  }

  isLink(path: string): boolean {
    return this.entries.get(path)?.mode === LINK;
  }

  async bytes(path: string): Promise<Buffer | undefined> {
    if (!this.has(path)) return undefined;
    if (!this.#read.has(path)) this.#read.set(path, this.snapshots.read(this.tree, path));
    const bytes = await this.#read.get(path);
    // Taking it for absent would have the file deleted.
    if (!bytes) throw new Error(`Could not read ${path} from the snapshot ${this.tree}.`);
    return bytes;
  }

  async text(path: string): Promise<string> {
    return (await this.bytes(path))?.toString() ?? "";
  }
}

/** The folders that hold `path`, from the nearest to the root, which is ".". */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." || folder === "/" ? ["."] : [folder, ...foldersAbove(folder)];
}
