import { statSync } from "node:fs";
import type { RunState } from "../schema/fold/state.ts";
import { loadRun } from "../store/checkpoint.ts";
import { followJournal } from "../store/follow.ts";
import { type Derived, journalCache } from "../store/journal-cache.ts";
import {
  checksumOf,
  type Glimpse,
  glimpseJournal,
  type JournalEntry,
  type Place,
  readJournal,
} from "../store/journal-reader.ts";
import { RunFolder } from "../store/run-folder.ts";
import { build } from "../util/build.ts";

export type { Glimpse, Place };

/** Reads a run's events. It takes no lock, and cannot slow the run. With no `from`, it begins at the first. */
export class JournalReader {
  readonly #folder: RunFolder;

  constructor(run: string) {
    this.#folder = new RunFolder(run);
  }

  get bytes(): number {
    return statSync(this.#folder.journal).size;
  }

  /** The state after the newest event, and the place at which the next will begin. */
  end(): { state: RunState; place: Place } {
    const { state, offset } = loadRun(this.#folder);
    return { state, place: { seq: state.seq, offset } };
  }

  read(from?: Place): Iterable<JournalEntry> {
    return readJournal(this.#folder.journal, from);
  }

  /** Also the events that are yet to come, until `goesOn` turns false. */
  follow(goesOn: () => boolean, from?: Place): AsyncIterable<JournalEntry> {
    return followJournal(this.#folder.journal, goesOn, from);
  }

  /** The types of the events up to `seq`. An event is parsed only if it is asked for. */
  glimpse(seq: number): Iterable<Glimpse> {
    return glimpseJournal(this.#folder.journal, seq);
  }

  /** Keeps what a surface has worked out from the events up to `place`, for later processes of this build. */
  saveCache<Value>(name: string, value: Value, place: Place): void {
    const crc = checksumOf(this.#folder.journal, place.offset);
    journalCache(this.#folder.file(name), build.source, { ...place, crc, value }).write();
  }

  /** Undefined unless it was worked out from this very journal. */
  readCache<Value>(name: string): { value: Value; place: Place } | undefined {
    const file = journalCache<(Derived & Place & { value: Value }) | null>(
      this.#folder.file(name),
      build.source,
      null,
    );
    file.read();
    if (!file.data) return undefined;
    const { value, crc, ...place } = file.data;
    const fits = place.offset <= this.bytes && checksumOf(this.#folder.journal, place.offset) === crc;
    return fits ? { value, place } : undefined;
  }
}
