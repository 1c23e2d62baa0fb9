import {
  appendFileSync,
  closeSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  writeFileSync,
} from "node:fs";
import { crc32 } from "node:zlib";
import { JOURNAL_VERSION } from "../schema/events/envelope.ts";
import type { NewEvent, RunEvent } from "../schema/events/event.ts";
import { withoutSecrets } from "../schema/events/without-secrets.ts";
import { fold, type Recorder, type RunState } from "../schema/fold/state.ts";
import { syncFolder } from "../util/atomic-file.ts";
import { loadRun, saveCheckpoint } from "./checkpoint.ts";
import type { RunFolder } from "./run-folder.ts";

const EVENTS_PER_CHECKPOINT = 500;
/** These start nothing, and the next event follows at once, so one flush to the disk does for both. */
const SHARES_A_FLUSH: readonly RunEvent["type"][] = ["reply.received", "tool.finished"];

export type Listener = (event: RunEvent, state: RunState) => void;

/** A journal that can be written to and listened to. */
export interface Journal extends Recorder {
  readonly folder: RunFolder;
  /** Seconds charged to the run. */
  elapsed(): number;
  /** Calls `listener` after each event, until the returned function is called. */
  subscribe(listener: Listener): () => void;
}

/** The writing end of a run's journal. Only the holder of the run's lock may open it. */
export class JournalFile implements Journal {
  /** A live run puts its clock here. */
  elapsed = (): number => this.#state.spent.seconds;

  readonly #descriptor: number;
  readonly #listeners = new Set<Listener>();
  #state: RunState;
  #offset: number;
  #crc: number;
  #owedFlush: NodeJS.Immediate | undefined;
  /** The kernel reports a failed flush only once. */
  #failedFlush: unknown;
  #isClosed = false;

  constructor(readonly folder: RunFolder) {
    this.#descriptor = openSync(folder.journal, "a+", 0o600);
    try {
      ({ state: this.#state, offset: this.#offset, crc: this.#crc } = loadRun(folder, { thorough: true }));
      this.#setTornTailAside();
      if (this.#offset === 0) syncFolder(folder.path);
    } catch (error) {
      closeSync(this.#descriptor);
      throw error;
    }
  }

  get state(): RunState {
    return this.#state;
  }

  record(newEvent: NewEvent): void {
    const event: RunEvent = {
      v: JOURNAL_VERSION,
      seq: this.#state.seq + 1,
      time: new Date().toISOString(),
      run: this.folder.id,
      elapsed: Math.round(this.elapsed() * 1000) / 1000,
      ...withoutSecrets(newEvent),
    };
    this.#append(Buffer.from(`${JSON.stringify(event)}\n`), SHARES_A_FLUSH.includes(event.type));
    const state = fold(this.#state, event);
    this.#state = state;
    if (event.seq % EVENTS_PER_CHECKPOINT === 0) this.#checkpoint();
    for (const listener of this.#listeners) listener(event, state);
  }

  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  close(): void {
    this.#isClosed = true;
    if (this.#owedFlush) this.#flushLate();
    this.#checkpoint();
    closeSync(this.#descriptor);
  }

  #append(line: Buffer, mayWait: boolean): void {
    // By now the descriptor's number may be another file's.
    if (this.#isClosed) throw new Error(`The journal of run ${this.folder.id} is closed.`);
    const failure = this.#failedFlush;
    this.#failedFlush = undefined;
    if (failure) throw failure;
    try {
      writeFileSync(this.#descriptor, line);
      if (mayWait) this.#owedFlush ??= setImmediate(() => this.#flushLate());
      else this.#flush();
    } catch (error) {
      // Half a line left by a full disk would damage the next event.
      ftruncateSync(this.#descriptor, this.#offset);
      throw error;
    }
    this.#offset += line.length;
    this.#crc = crc32(line, this.#crc);
  }

  #flush(): void {
    clearImmediate(this.#owedFlush);
    this.#owedFlush = undefined;
    fdatasyncSync(this.#descriptor);
  }

  #flushLate(): void {
    try {
      this.#flush();
    } catch (error) {
      this.#failedFlush = error;
    }
  }

  #checkpoint(): void {
    try {
      saveCheckpoint(this.folder, { offset: this.#offset, crc: this.#crc, state: this.#state });
    } catch {
      // Only a cache: without it the next start folds more of the journal.
    }
  }

  #setTornTailAside(): void {
    const tail = Buffer.alloc(fstatSync(this.#descriptor).size - this.#offset);
    if (tail.length === 0) return;
    readSync(this.#descriptor, tail, 0, tail.length, this.#offset);
    appendFileSync(this.folder.file("journal.torn"), Buffer.concat([tail, Buffer.from("\n")]));
    ftruncateSync(this.#descriptor, this.#offset);
  }
}
