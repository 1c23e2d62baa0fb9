import { rmSync } from "node:fs";
import { join } from "node:path";
import { onDisk } from "../names.ts";
import { Ledger, type Stamp, type Step } from "./ledger.ts";
import { gitMode, LINK, type Modes, modesEdit, unusualPermissions } from "./modes.ts";
import { scan } from "./scan.ts";
import { isUnchanged, type Seed } from "./seed.ts";
import { readStart, type Start, writeStart } from "./start.ts";
import { createStore, storeGit } from "./store.ts";
import { survey } from "./survey.ts";
import { type Edit, Unsettled, writeTree } from "./write-tree.ts";

const ATTEMPTS = 5;

interface Sighting {
  /** When the scan began. */
  began: number;
  files: ReadonlyMap<string, Stamp>;
  gone: readonly string[];
  seeds?: readonly Seed[];
}

/** Takes the snapshots of one workspace, one at a time. It reads only the files whose stamp has changed. */
export class Camera {
  readonly #ledgerFile: string;
  #ledger: Ledger;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: string,
    private readonly workspace: string,
    private readonly excluded: ReadonlySet<string>,
  ) {
    this.#ledgerFile = join(store, "ledger.jsonl");
    this.#ledger = new Ledger(this.#ledgerFile);
  }

  take(): Promise<string> {
    return this.#inTurn(async () => {
      const start = readStart(this.store);
      if (!start) return this.#first();
      this.#ledger.append(await this.#next(start));
      return this.#ledger.tree;
    });
  }

  peek(start: Start): Promise<string> {
    return this.#inTurn(async () => (await this.#next(start)).to);
  }

  #inTurn(work: () => Promise<string>): Promise<string> {
    const attempt = (left: number): Promise<string> =>
      work().catch((error) =>
        error instanceof Unsettled && left > 1 ? attempt(left - 1) : Promise.reject(error),
      );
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
    const { start, files, seeds } = await survey(this.store, this.workspace, ledger, this.excluded);
    for (const path of start.ignored) ledger.held.delete(path);
    // A tracked file that is missing now is still no ignored one when it comes back.
    const gone = [...ledger.held].filter((path) => !files.has(path) && !path.endsWith("/"));
    ledger.append(await this.#save(start, { began, files, gone, seeds }));
    // Last, so that a first snapshot that was cut short counts for nothing.
    writeStart(this.store, start);
    return ledger.tree;
  }

  async #next(start: Start): Promise<Step> {
    const began = Date.now();
    const { workspace, excluded } = this;
    this.#ledger.catchUp();
    const { files, unreadable } = await scan({ workspace, start, held: this.#ledger.held, excluded });
    const isUnreadable = (path: string): boolean =>
      unreadable.some((other) => (other.endsWith("/") ? path.startsWith(other) : path === other));
    const gone = [...this.#ledger.stamps.keys()].filter((path) => !files.has(path) && !isUnreadable(path));
    return this.#save(start, { began, files, gone });
  }

  async #save({ umask }: Start, { began, files, gone, seeds = [] }: Sighting): Promise<Step> {
    const { tree: from, stamps } = this.#ledger;
    const seedOf = new Map(seeds.map((seed) => [seed.path, seed]));
    const edits: Edit[] = gone.map((path) => ({ path }));
    const changed: Step["files"] = gone.map((path) => [path, null]);
    const modes: Modes = new Map();
    for (const [path, stamp] of files) {
      const permissions = unusualPermissions(stamp[0], umask);
      if (permissions !== undefined) modes.set(path, permissions);
      if (stamps.get(path)?.every((value, index) => value === stamp[index])) continue;
      edits.push(this.#edit(path, stamp, seedOf.get(path)));
      changed.push([path, lasting(stamp, began)]);
    }
    if (edits.length > 0) edits.push(modesEdit(modes));
    return { from, to: await writeTree(storeGit(this.store), from, edits), files: changed };
  }

  #edit(path: string, stamp: Stamp, seed: Seed | undefined): Edit {
    const mode = gitMode(stamp[0]);
    if (seed && isUnchanged(seed, stamp)) return { path, mode, content: { blob: seed.blob } };
    const file = onDisk(this.workspace, path);
    return { path, mode, content: mode === LINK ? { link: file } : { file } };
  }
}

/** A file may change again within one tick of the disk's clock, so a stamp that fresh must match nothing. */
function lasting(stamp: Stamp, began: number): Stamp {
  const [mode, , ctimeMs] = stamp;
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return ctimeMs < began - tickMs ? stamp : [mode, -1, 0, 0, 0];
}
