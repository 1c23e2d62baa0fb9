import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type JournalEntry, type Place, readJournal, START } from "./journal-reader.ts";

const POLL_MS = 30;

/** The journal's events as they come, until `isLive` turns false. It reads the file, so it cannot slow the run. */
export async function* followJournal(
  path: string,
  isLive: () => boolean,
  from: Place = START,
): AsyncGenerator<JournalEntry> {
  for await (const entries of pollJournal(path, isLive, from)) yield* entries;
}

/** The same, a look at a time, for a reader that has more to do between looks. Read each to its end. */
export async function* pollJournal(
  path: string,
  isLive: () => boolean | Promise<boolean>,
  from: Place,
): AsyncGenerator<Iterable<JournalEntry>> {
  let place = from;
  function* look(): Generator<JournalEntry> {
    for (const entry of existsSync(path) ? readJournal(path, place) : []) {
      place = entry.after;
      yield entry;
    }
  }
  for (;;) {
    // Asked before the read, so that the last events are never missed.
    const live = await isLive();
    yield look();
    if (!live) return;
    await sleep(POLL_MS);
  }
}
