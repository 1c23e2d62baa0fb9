import { rmSync } from "node:fs";
import { join } from "node:path";
import { onDisk } from "../names.ts";
import { Ledger, type Stamp, type Step } from "./ledger.ts";
import { gitMode, LINK, type Modes, modesEdit, unusualPermissions } from "./modes.ts";
import { type Scan, scan } from "./scan.ts";
import { isUnchanged, type Seed } from "./seed.ts";
import { readStart, type Start, writeStart } from "./start.ts";
import { createStore, storeGit } from "./store.ts";
import { survey } from "./survey.ts";
import { type Edit, Unsettled, writeTree } from "./write-tree.ts";

const ATTEMPTS = 5;

/** Takes the snapshots of one workspace, one at a time. It reads only the files whose stamp has changed. */
export class Camera {
  #known: { start: Start; ledger: Ledger } | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: string,
    private readonly workspace: string,
    private readonly excluded: ReadonlySet<string>,
  ) {}

  take(): Promise<string> {
    const taken = this.#queue.then(() => this.#settled());
    this.#queue = taken.catch(() => {});
    return taken;
  }

  async #settled(): Promise<string> {
    for (let attempt = 1; ; attempt++) {
      try {
        const start = this.#known?.start ?? readStart(this.store);
        return await (start ? this.#next(start) : this.#first());
      } catch (error) {
        if (!(error instanceof Unsettled) || attempt === ATTEMPTS) throw error;
      }
    }
  }

  async #first(): Promise<string> {
    const began = Date.now();
    createStore(this.store);
    rmSync(this.#ledgerFile, { force: true });
    const ledger = new Ledger(this.#ledgerFile);
    const { start, seeds, ...found } = await survey(this.store, this.workspace, ledger, this.excluded);
    // A tracked file that is missing now is still no ignored one when it comes back.
    const missing = [...ledger.held].filter((path) => !found.files.has(path) && !path.endsWith("/"));
    const gone = missing.filter((path) => !start.ignored.includes(path));
    await this.#record(ledger, start, { ...found, gone, began }, seeds);
    // Last, so that a first snapshot that was cut short counts for nothing.
    writeStart(this.store, start);
    for (const path of start.ignored) ledger.held.delete(path);
    this.#known = { start, ledger };
    return ledger.tree;
  }

  async #next(start: Start): Promise<string> {
    const began = Date.now();
    this.#known ??= { start, ledger: new Ledger(this.#ledgerFile) };
    const { ledger } = this.#known;
    ledger.catchUp();
    const found = await scan({
      workspace: this.workspace,
      start,
      held: ledger.held,
      excluded: this.excluded,
    });
    const isHidden = (path: string): boolean =>
      found.unreadable.some((other) => (other.endsWith("/") ? path.startsWith(other) : path === other));
    const gone = [...ledger.stamps.keys()].filter((path) => !found.files.has(path) && !isHidden(path));
    await this.#record(ledger, start, { ...found, gone, began }, []);
    return ledger.tree;
  }

  async #record(
    ledger: Ledger,
    { umask }: Start,
    { files, gone, began }: Scan & { gone: string[]; began: number },
    seeds: readonly Seed[],
  ): Promise<void> {
    const seedOf = new Map(seeds.map((seed) => [seed.path, seed]));
    const edits: Edit[] = gone.map((path) => ({ path }));
    const changed: Step["files"] = gone.map((path) => [path, null]);
    const modes: Modes = new Map();
    for (const [path, stamp] of files) {
      const permissions = unusualPermissions(stamp[0], umask);
      if (permissions !== undefined) modes.set(path, permissions);
      if (ledger.stamps.get(path)?.every((value, index) => value === stamp[index])) continue;
      edits.push(this.#edit(path, stamp, seedOf.get(path)));
      changed.push([path, lasting(stamp, began)]);
    }
    if (edits.length === 0) return;
    const from = ledger.tree;
    const to = await writeTree(storeGit(this.store), from, [...edits, modesEdit(modes)]);
    ledger.append({ from, to, files: changed });
  }

  #edit(path: string, stamp: Stamp, seed: Seed | undefined): Edit {
    const mode = gitMode(stamp[0]);
    if (seed && isUnchanged(seed, stamp)) return { path, mode, content: { blob: seed.blob } };
    const file = onDisk(this.workspace, path);
    return { path, mode, content: mode === LINK ? { link: file } : { file } };
  }

  get #ledgerFile(): string {
    return join(this.store, "ledger.jsonl");
  }
}

/** A file may change again within one tick of the disk's clock, so a stamp that fresh must match nothing. */
function lasting(stamp: Stamp, began: number): Stamp {
  const [mode, , ctimeMs] = stamp;
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return ctimeMs < began - tickMs ? stamp : [mode, -1, 0, 0, 0];
}
