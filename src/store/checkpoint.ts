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

/** What a list of runs shows. These are public, through `list --json`, so they have the same shape in every build. */
const LISTED: (keyof RunState)[] = [
  "id",
  "seq",
  "time",
  "started",
  "kind",
  "workspace",
  "worktree",
  "settings",
  "ending",
  "isCleared",
  "carriedFrom",
  "goal",
  "said",
  "model",
  "latest",
  "plan",
  "refusals",
  "questions",
  "budget",
  "spent",
  "attempts",
  "keptAttempt",
  "isUndone",
];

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

/**
 * Enough of a run that has ended to list it, from a checkpoint of any build: after an upgrade, folding every long
 * journal again would take many seconds. Undefined if there is no such checkpoint.
 */
export function loadEndedRun(folder: RunFolder): RunState | undefined {
  const store = journalCache<Checkpoint>(folder.checkpoint, null, NOTHING);
  store.read();
  const { state, offset } = store.data;
  if (!state.ending || offset !== statSync(folder.journal).size || !fits(store.data, folder.journal, false))
    return undefined;
  return {
    ...EMPTY_STATE,
    ...Object.fromEntries(LISTED.flatMap((key) => (key in state ? [[key, state[key]]] : []))),
  };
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
