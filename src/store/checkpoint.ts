import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { LowSync, type SyncAdapter } from "lowdb";
import { build } from "../config/build.ts";
import { EMPTY_STATE, fold, type RunState } from "../events/fold/state.ts";
import { writeAtomically } from "./atomic-file.ts";
import { readJournal } from "./journal-reader.ts";
import type { RunFolder } from "./run-folder.ts";

const VERSION = 1;

/** The fold of the journal's first `offset` bytes. */
export interface Checkpoint {
  offset: number;
  state: RunState;
}

const NOTHING: Checkpoint = { offset: 0, state: EMPTY_STATE };

/** The run's state now: its checkpoint, and the events since. */
export function loadRun(folder: RunFolder): Checkpoint {
  const store = open(folder, NOTHING);
  store.read();
  let { offset, state } = store.data.offset <= statSync(folder.journal).size ? store.data : NOTHING;
  for (const { event, after } of readJournal(folder.journal, { seq: state.seq, offset })) {
    state = fold(state, event);
    offset = after.offset;
  }
  return { offset, state };
}

export function saveCheckpoint(folder: RunFolder, checkpoint: Checkpoint): void {
  open(folder, checkpoint).write();
}

function open(folder: RunFolder, data: Checkpoint): LowSync<Checkpoint> {
  return new LowSync(new CheckedFile(folder.checkpoint), data);
}

/** lowdb's own adapters neither sync nor notice damage. A checkpoint is a cache: in doubt, it reads as absent. */
class CheckedFile implements SyncAdapter<Checkpoint> {
  constructor(private readonly path: string) {}

  read(): Checkpoint | null {
    try {
      const { v, fold, sum, checkpoint } = JSON.parse(readFileSync(this.path, "utf8"));
      return v === VERSION && fold === build.fold && sum === sumOf(JSON.stringify(checkpoint))
        ? checkpoint
        : null;
    } catch {
      return null;
    }
  }

  write(checkpoint: Checkpoint): void {
    const json = JSON.stringify(checkpoint);
    writeAtomically(
      this.path,
      `{"v":${VERSION},"fold":"${build.fold}","sum":"${sumOf(json)}","checkpoint":${json}}\n`,
    );
  }
}

function sumOf(json: string): string {
  return createHash("sha1").update(json).digest("hex");
}
