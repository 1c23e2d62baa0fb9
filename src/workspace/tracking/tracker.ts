import { lstatSync, statSync, writeFileSync } from "node:fs";
import type { Change } from "../../schema/changes.ts";
import type { Author } from "../../schema/events/snapshots.ts";
import { Paused } from "../../util/interruptions.ts";
import { headOf } from "../branch.ts";
import { foldersOf, onDisk } from "../names.ts";
import { holdBranch, isRunning } from "./branch.ts";
import type { StoredRun } from "./stored-run.ts";

/** Looking for processes takes milliseconds, so a quick step is spared it, and a slow one pays while it waits. */
const QUICK_MS = 50;
/** How often a working run touches the file that tells, after a kill, until when it worked. */
const ACTIVE_MARK = { file: "active", everyMs: 25 };
const MOVES_HEAD = /\b(git|gh)\b/;

/**
 * Records who changes the workspace. Whatever of ours may write there runs in `during`, between two snapshots.
 * What changes at any other time is the user's, or of unknown origin if a process of ours was alive.
 */
export class ChangeTracker {
  readonly #activities: { by: Author }[] = [];
  /** Paths that a file tool has written since the last snapshot. */
  readonly #written = new Set<string>();
  readonly #stopListening: () => void;
  /** Whose the changes since the last snapshot are. Undefined until this process has taken one. */
  #author: Author | undefined;
  #hasProcesses = false;
  #isUsingGit = false;
  #queue: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly run: StoredRun,
    /** Whether any process that the run started is alive. */
    private readonly isBusy: () => boolean = () => false,
  ) {
    this.#stopListening = run.journal.subscribe((event, state) => {
      if (event.type === "file.writing") this.#written.add(event.path);
      if (event.type === "file.writing" || event.type === "output.unstored")
        run.snapshots.leaveUnstored(state.unstored);
      if (event.type === "tool.started") this.#isUsingGit = isRunning(state, MOVES_HEAD);
    });
  }

  /** Does `work`, and records what changed meanwhile as the doing of `by`. Of nested calls, the inner one counts. */
  async during<T>(by: Author, work: () => Promise<T> | T): Promise<T> {
    if (this.run.journal.state.tree === null) return work();
    const activity = { by };
    await this.#inTurn(async () => {
      const isRecorded = await this.#tryToRecord();
      this.#activities.push(activity);
      this.#author = isRecorded ? by : "unknown";
    });
    const began = performance.now();
    const isWorkers = by === "tool" || by === "command";
    const marking = isWorkers ? setInterval(() => this.#markActive(), ACTIVE_MARK.everyMs) : undefined;
    try {
      return await work();
    } finally {
      clearInterval(marking);
      if (isWorkers) this.#markActive();
      if (by !== "tool" && by !== "protection")
        this.#hasProcesses = performance.now() - began < QUICK_MS || this.isBusy();
      await this.#inTurn(() => this.#end(activity));
    }
  }

  /** Scans every file, and records what has changed. Gives their tree. */
  take(): Promise<string> {
    return this.#inTurn(async () => this.#record(await this.run.snapshots.take()));
  }

  /** Records what the activity under way has changed so far. */
  async catchUp(): Promise<void> {
    await this.#inTurn(() => this.#tryToRecord());
  }

  /** Records that the changes from the last snapshot, `from`, up to `tree` were not the present activity's. */
  disown(from: string, tree: string): Promise<void> {
    return this.#inTurn(async () => {
      if (this.run.journal.state.tree === from) await this.#record(tree, "unknown");
    });
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    this.#stopListening();
    await this.#queue;
    this.run.snapshots.stopWatching();
  }

  async #end(activity: { by: Author }): Promise<void> {
    // The work has had its effect, so its result must not be lost. The next snapshot meets the same fault.
    const isRecorded = await this.#tryToRecord().catch(() => false);
    this.#activities.splice(this.#activities.indexOf(activity), 1);
    this.#author = isRecorded ? this.#presentAuthor() : "unknown";
    if (this.#author !== "unknown" || this.#activities.length > 0) return;
    const lookForProcesses = async (): Promise<void> => {
      if (this.#activities.length > 0 || this.isBusy()) return;
      this.#hasProcesses = false;
      await this.#tryToRecord();
    };
    this.#timer = setTimeout(() => this.#inTurn(lookForProcesses).catch(() => {}), QUICK_MS).unref();
  }

  /** A file that keeps changing must not stop the command that would end its writer. */
  async #tryToRecord(): Promise<boolean> {
    clearTimeout(this.#timer);
    try {
      await this.#record(await this.run.snapshots.takeIfChanged());
      return true;
    } catch (error) {
      if (error instanceof Paused) throw error;
      return false;
    }
  }

  async #record(tree: string, author = this.#author): Promise<string> {
    const { journal } = this.run;
    const from = journal.state.tree;
    const head = await headOf(journal.state.workspace);
    const hasMoved = journal.state.head !== null && head !== undefined && head !== journal.state.head;
    // Another branch's files are nobody's change.
    if (journal.state.goal && from !== null && (from !== tree || hasMoved)) await holdBranch(this.run);
    if (from !== null && from !== tree) await this.#attribute(from, tree, author);
    if (hasMoved && journal.state.head) {
      const isOurs = this.#isUsingGit || head === journal.state.commits.pending?.commit;
      journal.record({ type: "head.moved", from: journal.state.head, to: head, by: isOurs ? "run" : "user" });
    }
    this.#written.clear();
    this.#author = this.#presentAuthor();
    return tree;
  }

  async #attribute(from: string, tree: string, author: Author | undefined): Promise<void> {
    const { journal, snapshots } = this.run;
    const record = (to: string, by: Author): void => {
      const { tree: last } = journal.state;
      if (last !== null && last !== to) journal.record({ type: "files.changed", from: last, tree: to, by });
    };
    /** These paths are the worker's, and the rest may be the user's. */
    const split = async (by: Author, isWorkers: (change: Change) => boolean): Promise<void> => {
      const changes = await snapshots.changes(from, tree);
      const paths = changes.filter(isWorkers).map(({ path }) => path);
      record(paths.length === changes.length ? tree : await snapshots.graft(from, tree, paths), by);
      record(tree, "unknown");
    };

    const { restoring, isHandedOver, hasMoved, attempt } = journal.state;
    if (author === "tool" && this.#written.size > 0)
      return split("tool", ({ path }) => this.#written.has(path));
    // No user is at an attempt's copy.
    if (author === "user" && (attempt || this.isBusy())) return record(tree, "unknown");
    if (author !== undefined) return record(tree, author);
    // This is the first look since another process had the files.
    if (hasMoved) return record(tree, "check");
    if (restoring) {
      const undone = new Set((await snapshots.changes(restoring.tree, tree)).map(({ path }) => path));
      return split("tool", ({ path }) => !undone.has(path));
    }
    const activeUntil =
      statSync(journal.folder.file(ACTIVE_MARK.file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (isHandedOver && activeUntil <= Date.parse(journal.state.seenAt) + 1) return record(tree, "user");
    return split("command", (change) => changedAt(journal.state.workspace, change) <= activeUntil);
  }

  #presentAuthor(): Author {
    return this.#activities.at(-1)?.by ?? (this.#hasProcesses ? "unknown" : "user");
  }

  #markActive(): void {
    // An attempt's copy does not outlast a kill.
    if (this.run.journal.state.attempt) return;
    try {
      writeFileSync(this.run.journal.folder.file(ACTIVE_MARK.file), "");
    } catch {
      // Without the mark, what a kill leaves is of unknown origin, and is kept.
    }
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }
}

/** The latest time at which this can have happened. Removing a file, or moving its folder, shows only on a folder. */
function changedAt(workspace: string, { path, status }: Change): number {
  const witnesses = {
    modified: [path],
    added: [path, ...foldersOf(path)],
    deleted: ["", ...foldersOf(path)],
  };
  const timeOf = (witness: string): number => {
    try {
      return lstatSync(onDisk(workspace, witness)).ctimeMs;
    } catch {
      return 0;
    }
  };
  return Math.max(...witnesses[status].map(timeOf));
}
