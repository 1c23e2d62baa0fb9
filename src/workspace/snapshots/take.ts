import { rmSync } from "node:fs";
import { foldersOf, onDisk } from "../names.ts";
import { Ledger, type Step } from "./ledger.ts";
import { type Found, Listings } from "./listings.ts";
import { gitMode, LINK, type Modes, modesEdit, unusualPermissions } from "./modes.ts";
import { type Scope, scan } from "./scan.ts";
import { isUnchanged, type Seed } from "./seed.ts";
import { isLasting, isSame, type Stamp } from "./stamp.ts";
import { readStart, type Start, writeStart } from "./start.ts";
import { createStore, storeGit } from "./store.ts";
import { survey } from "./survey.ts";
import { FolderWatch } from "./watch.ts";
import { type Edit, Unsettled, writeTree } from "./write-tree.ts";

const ATTEMPTS = 5;

interface Findings {
  /** When the scan began. */
  began: number;
  files: readonly Found[];
  /** Those of them whose stamp is not the ledger's. */
  changed: readonly Found[];
  gone: readonly string[];
  seeds?: readonly Seed[];
}

/** Takes the snapshots of one workspace, one at a time. It reads only the files whose stamp has changed. */
export class Snapshotter {
  readonly #ledgerFile: string;
  readonly #place: Pick<Scope, "workspace" | "listings" | "excluded">;
  ignored: readonly string[] = [];
  unstored: ReadonlySet<string> = new Set();
  #ledger: Ledger;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: string,
    workspace: string,
    excluded: ReadonlySet<string>,
    ledgerFile: string,
  ) {
    this.#place = { workspace, excluded, listings: new Listings(workspace) };
    this.#ledgerFile = ledgerFile;
    this.#ledger = new Ledger(this.#ledgerFile);
  }

  take(): Promise<string> {
    return this.#inTurn(() => this.#take());
  }

  takeIfChanged(): Promise<string> {
    return this.#inTurn(async () => {
      this.#place.listings.watch ??= new FolderWatch();
      return (await this.#place.listings.watch.isUnchanged()) ? this.#ledger.tree : this.#take();
    });
  }

  stopWatching(): void {
    this.#place.listings.watch?.close();
    this.#place.listings.watch = undefined;
  }

  peek(start: Start): Promise<string> {
    return this.#inTurn(async () => {
      const { to } = await this.#next(start);
      this.#place.listings.watch?.invalidate();
      return to;
    });
  }

  async #take(): Promise<string> {
    const start = readStart(this.store);
    if (!start) return this.#first();
    this.#ledger.append(await this.#next(start));
    return this.#ledger.tree;
  }

  #inTurn(work: () => Promise<string>): Promise<string> {
    const attempt = (left: number): Promise<string> =>
      work().catch((error) => {
        this.#place.listings.watch?.invalidate();
        return error instanceof Unsettled && left > 1 ? attempt(left - 1) : Promise.reject(error);
      });
    const done = this.#queue.then(() => attempt(ATTEMPTS));
    this.#queue = done.catch(() => {});
    return done;
  }

  async #first(): Promise<string> {
    const began = Date.now();
    createStore(this.store);
    rmSync(this.#ledgerFile, { force: true });
    const ledger = new Ledger(this.#ledgerFile);
    this.#ledger = ledger;
    this.stopWatching();
    this.#place.listings = new Listings(this.#place.workspace);
    const { start, files, seeds } = await survey(this.store, ledger, this.#place);
    for (const path of start.ignored) ledger.held.delete(path);
    // A tracked file that is missing now is still no ignored one when it comes back.
    const gone = missingFrom(files, ledger.held).filter((path) => !path.endsWith("/"));
    ledger.append(await this.#save(start, { began, files, changed: files, gone, seeds }));
    // Last, so that a first snapshot that was cut short counts for nothing.
    writeStart(this.store, start);
    return ledger.tree;
  }

  async #next(start: Start): Promise<Step> {
    const began = Date.now();
    this.#ledger.catchUp();
    const { files, unreadable, ignored } = await scan({ ...this.#place, start, held: this.#ledger.held });
    this.ignored = ignored;
    const isUnreadable = (path: string): boolean =>
      unreadable.some((other) => (other.endsWith("/") ? path.startsWith(other) : path === other));
    const { stamps } = this.#ledger;
    const changed = files.filter(({ path, stamp }) => !isSame(stamps.get(path), stamp));
    const added = changed.filter(({ path }) => !stamps.has(path));
    const missing = files.length - added.length === stamps.size ? [] : missingFrom(files, stamps.keys());
    const isStored = ({ path }: Found): boolean =>
      this.unstored.size === 0 || ![path, ...foldersOf(path)].some((name) => this.unstored.has(name));
    const isHeld = (file: Found): boolean => stamps.has(file.path) || isStored(file);
    return this.#save(start, {
      began,
      files: files.filter(isHeld),
      changed: changed.filter(isStored),
      gone: missing.filter((path) => !isUnreadable(path)),
    });
  }

  async #save({ umask }: Start, { began, files, changed, gone, seeds = [] }: Findings): Promise<Step> {
    const from = this.#ledger.tree;
    const seedOf = new Map(seeds.map((seed) => [seed.path, seed]));
    const edits: Edit[] = gone.map((path) => ({ path }));
    const stamped: Step["files"] = gone.map((path) => [path, null]);
    for (const { path, stamp } of changed) {
      edits.push(this.#edit(path, stamp, seedOf.get(path)));
      stamped.push([path, isLasting(stamp, began) ? stamp : [stamp[0], -1, 0, 0, 0]]);
    }
    if (edits.length > 0) edits.push(modesEdit(modesOf(files, umask)));
    return { from, to: await writeTree(storeGit(this.store), from, edits), files: stamped };
  }

  #edit(path: string, stamp: Stamp, seed: Seed | undefined): Edit {
    const mode = gitMode(stamp[0]);
    if (seed && isUnchanged(seed, stamp)) return { path, mode, content: { blob: seed.blob } };
    const file = onDisk(this.#place.workspace, path);
    return { path, mode, content: mode === LINK ? { link: file } : { file } };
  }
}

function missingFrom(files: readonly Found[], paths: Iterable<string>): string[] {
  const present = new Set(files.map(({ path }) => path));
  return [...paths].filter((path) => !present.has(path));
}

function modesOf(files: readonly Found[], umask: number): Modes {
  const modes: Modes = new Map();
  for (const { path, stamp } of files) {
    const permissions = unusualPermissions(stamp[0], umask);
    if (permissions !== undefined) modes.set(path, permissions);
  }
  return modes;
}
