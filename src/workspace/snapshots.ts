import { join, relative } from "node:path";
import type { Change } from "../schema/changes.ts";
import type { Git } from "./git.ts";
import { decodeName, foldersOf } from "./names.ts";
import { OWN_FOLDER } from "./paths.ts";
import { Checkout } from "./snapshots/checkout.ts";
import { differences, renames } from "./snapshots/differences.ts";
import { Ledger } from "./snapshots/ledger.ts";
import { type Merged, mergeTrees, type Resolver, type Trees } from "./snapshots/merge.ts";
import { MODES_FILE, modesEdit, PLAIN, readModes } from "./snapshots/modes.ts";
import type { Stamp } from "./snapshots/stamp.ts";
import { readStart, type Start } from "./snapshots/start.ts";
import { EMPTY_TREE, storeGit } from "./snapshots/store.ts";
import { Snapshotter } from "./snapshots/take.ts";
import { type Edit, writeTree } from "./snapshots/write-tree.ts";

export type { Change };

const NOT_OURS = ["--", `:(exclude)${MODES_FILE}`];
/** A round asks several times what it changed, and starting git is most of the cost of a short answer. */
const CACHE = { answers: 16, bytesEach: 2 ** 16 };

/**
 * The workspace's files over time, as trees in a git store of our own. The user's repository is only
 * read. Other processes may look meanwhile, and a kill leaves no lock in the way.
 */
export class Snapshots {
  readonly #git: Git;
  readonly #snapshotter: Snapshotter;
  #answers = new Map<string, Buffer>();

  constructor(
    private readonly store: string,
    private readonly workspace: string,
    /** Files and folders of ours outside our own folder, relative to the workspace. No snapshot holds them. */
    private readonly excluded: readonly string[] = [],
    ledgerFile = join(store, "ledger.jsonl"),
  ) {
    this.#git = storeGit(store);
    this.#snapshotter = new Snapshotter(
      store,
      workspace,
      new Set([OWN_FOLDER, relative(workspace, store), ...excluded]),
      ledgerFile,
    );
  }

  /** The snapshots of a copy of `tree`, in the same store. Whatever making the copy changed in it is put back. */
  async ofCopy(folder: string, tree: string, ledgerFile: string): Promise<Snapshots> {
    const files = (await this.list(tree)).map((path): [string, Stamp] => [path, [0, -1, 0, 0, 0]]);
    new Ledger(ledgerFile).append({ from: EMPTY_TREE, to: tree, files });
    const copy = new Snapshots(this.store, folder, this.excluded, ledgerFile);
    await copy.restore(await copy.take(), tree);
    return copy;
  }

  /** Stores the files as they are now, and gives the hash of their tree once all of it is on disk. */
  take(): Promise<string> {
    return this.#snapshotter.take();
  }

  /** The same, but with no scan if the system can tell that nothing has changed. That lasts until `stopWatching`. */
  takeIfChanged(): Promise<string> {
    return this.#snapshotter.takeIfChanged();
  }

  /** From now on, changes to these files, and in these folders that end in "/", are not stored. Removals still are. */
  leaveUnstored(paths: readonly string[]): void {
    this.#snapshotter.unstored = new Set(paths);
  }

  stopWatching(): void {
    this.#snapshotter.stopWatching();
  }

  /** The tree of the files as they are now, for an onlooker: it has no bearing on what later snapshots hold. */
  peek(): Promise<string> {
    return this.#snapshotter.peek(this.start);
  }

  /**
   * Turns files that are as in `from` into `to`, and touches only those that differ. Running it again
   * after a kill finishes the job. Gives the paths that it had to leave, because ignored files are in their way.
   */
  restore(from: string, to: string): Promise<string[]> {
    return new Checkout(this.#git, this.workspace, this.start, true).apply(from, to);
  }

  /** Writes the files of `tree`, or `only` these, into an empty folder. */
  async export(tree: string, folder: string, only?: ReadonlySet<string>): Promise<void> {
    const checkout = new Checkout(this.#git, folder, this.start, false);
    await checkout.apply(EMPTY_TREE, tree, only);
    checkout.addEmptyFolders();
  }

  /** The tree `base`, with these files and folders as they are in `from`: absent, if absent there. */
  async graft(base: string, from: string, paths: readonly string[]): Promise<string> {
    if (paths.length === 0) return base;
    const named = new Set(paths.flatMap((path) => [path, `${path}/`]));
    const chosen = (await differences(this.#git, base, from)).filter(({ path }) =>
      [path, ...foldersOf(path)].some((name) => named.has(name)),
    );
    if (chosen.length === 0) return base;

    const [modes, theirs] = await Promise.all([readModes(this.#git, base), readModes(this.#git, from)]);
    const edits: Edit[] = [];
    for (const { path, status, entry } of chosen) {
      if (entry) edits.push({ path, mode: entry.mode, content: { blob: entry.blob } });
      else if (status === "deleted") edits.push({ path });
      const permissions = theirs.get(path);
      if (permissions === undefined) modes.delete(path);
      else modes.set(path, permissions);
    }
    return writeTree(this.#git, base, [...edits, modesEdit(modes)]);
  }

  /** The tree `onto`, with the changes that lead from `before` to `after`. */
  merge(trees: Trees, resolve?: Resolver): Promise<Merged> {
    return mergeTrees(this.#git, trees, resolve);
  }

  /** The tree `base`, with these bytes in these files. */
  async withFiles(base: string, files: readonly { path: string; bytes: Buffer }[]): Promise<string> {
    const modes = new Map(
      (files.length > 0 ? await this.entries(base) : []).map(({ path, mode }) => [path, mode]),
    );
    const edits = files.map(({ path, bytes }) => ({
      path,
      mode: modes.get(path) ?? PLAIN,
      content: { bytes },
    }));
    return writeTree(this.#git, base, edits);
  }

  withEdits(base: string, edits: Edit[]): Promise<string> {
    return writeTree(this.#git, base, edits);
  }

  async changes(from: string, to: string): Promise<Change[]> {
    const text = async (args: string[], input?: string): Promise<string> =>
      decodeName(await this.#ask(args, input));
    const found = await differences({ text }, from, to);
    return found.map(({ path, status }) => ({ path, status }));
  }

  /** The new path of each file that was moved, by its old one. */
  renames(from: string, to: string): Promise<Map<string, string>> {
    return renames(this.#git, from, to);
  }

  /** A patch to read: of these paths or of all, with renames found, and binary files only named. */
  async diff(from: string, to: string, paths?: readonly string[]): Promise<string> {
    const end = paths ? await this.graft(from, to, paths) : to;
    return (await this.#ask(["diff-tree", "-p", "-M", from, end, ...NOT_OURS])).toString();
  }

  /** A patch that is exact to the byte. `git apply` wants its paths from the top of the repository. */
  patch(from: string, to: string): Promise<Buffer> {
    const { prefix } = this.start;
    const sides = [`--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`];
    return this.#git.bytes(["diff-tree", "--binary", "-p", ...sides, from, to, ...NOT_OURS]);
  }

  /** Lines added and removed in each file whose content changed. A binary file counts none. */
  async stat(from: string, to: string): Promise<{ path: string; added: number; removed: number }[]> {
    const listing = await this.#git.text(["diff-tree", "-r", "-z", "--numstat", from, to, ...NOT_OURS]);
    return Array.from(listing.matchAll(/(\S+)\t(\S+)\t([^\0]+)\0/g), ([, added, removed, path = ""]) => ({
      path,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    }));
  }

  /** False for a snapshot that was dropped to save space. */
  async has(tree: string): Promise<boolean> {
    return (await this.#git.ask(["rev-list", "--objects", "--quiet", tree])) !== undefined;
  }

  /** Every file and link in `tree`, relative to the workspace. */
  async list(tree: string): Promise<string[]> {
    return (await this.entries(tree)).map(({ path }) => path);
  }

  /** The same, each with git's mode (100644, 100755, or 120000 for a link) and the hash of its bytes. */
  async entries(tree: string): Promise<{ path: string; mode: string; hash: string }[]> {
    const listing = decodeName(await this.#ask(["ls-tree", "-r", "-z", tree]));
    return Array.from(listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g))
      .map(([, mode = "", hash = "", path = ""]) => ({ path, mode, hash }))
      .filter(({ path }) => path !== MODES_FILE);
  }

  /** Undefined if `tree` has no such file. */
  async read(tree: string, path: string): Promise<Buffer | undefined> {
    // On standard input, which takes any bytes, though only one line of them.
    if (path.includes("\n"))
      return this.#git.bytes(["cat-file", "blob", `${tree}:${path}`]).catch(() => undefined);
    const answer = await this.#git.bytes(["cat-file", "--batch"], `${tree}:${path}\n`);
    const header = answer.toString("latin1", 0, 80).match(/^\w{40} blob \d+\n/)?.[0];
    return header === undefined ? undefined : answer.subarray(header.length, -1);
  }

  /** What was ignored at the first snapshot, and so is in none. Folders end in "/". */
  async ignoredAtStart(): Promise<string[]> {
    return this.start.ignored;
  }

  /** What the newest scan of this process passed over as ignored. */
  get ignored(): readonly string[] {
    return this.#snapshotter.ignored;
  }

  /** What was true of the workspace at the first snapshot. */
  get start(): Start {
    const start = readStart(this.store);
    if (!start) throw new Error(`The snapshots in ${this.store} are gone.`);
    return start;
  }

  /** For questions about trees, whose answers never change. */
  async #ask(args: string[], input = ""): Promise<Buffer> {
    const key = [...args, input].join(" ");
    const answer = this.#answers.get(key) ?? (await this.#git.bytes(args, input));
    if (answer.length <= CACHE.bytesEach)
      this.#answers = new Map([...this.#answers, [key, answer] as const].slice(-CACHE.answers));
    return answer;
  }
}
