import { statSync } from "node:fs";
import { crc32 } from "node:zlib";
import type { LowSync } from "lowdb";
import { EMPTY_STATE, fold, type RunState } from "../schema/fold/state.ts";
import { build } from "../util/build.ts";
import { type Derived, journalCache } from "./journal-cache.ts";
import { checksumOf, readJournal } from "./journal-reader.ts";
import type { RunFolder } from "./run-folder.ts";

/** Up to this size, even a reader checks the whole journal: it takes a few milliseconds. */
const QUICK_TO_CHECK_BYTES = 8 * 1024 * 1024;

export interface Checkpoint extends Derived {
  state: RunState;
}

const NOTHING: Checkpoint = { offset: 0, crc: 0, state: EMPTY_STATE };

/** The run's state now: its checkpoint, and the events since. Whoever will write to it is `thorough`. */
export function loadRun(folder: RunFolder, { thorough = false } = {}): Checkpoint {
  const store = open(folder, NOTHING);
  store.read();
  let { offset, crc, state } = fits(store.data, folder.journal, thorough) ? store.data : NOTHING;
  for (const { event, line, after } of readJournal(folder.journal, { seq: state.seq, offset })) {
    state = fold(state, event);
    offset = after.offset;
    crc = crc32(`${line}\n`, crc);
  }
  return { offset, crc, state };
}

export function saveCheckpoint(folder: RunFolder, checkpoint: Checkpoint): void {
  open(folder, checkpoint).write();
}

function fits({ offset, crc }: Checkpoint, journal: string, thorough: boolean): boolean {
  if (offset > statSync(journal).size) return false;
  return (!thorough && offset > QUICK_TO_CHECK_BYTES) || checksumOf(journal, offset) === crc;
}

function open(folder: RunFolder, data: Checkpoint): LowSync<Checkpoint> {
  return journalCache(folder.checkpoint, build.fold, data);
}
