import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Entry, type Place, readJournal, START } from "./journal-reader.ts";

const POLL_MS = 50;

/** The journal's events as they come, until `isLive` turns false. It reads the file, so it cannot slow the run. */
export async function* followJournal(
  path: string,
  isLive: () => boolean,
  from: Place = START,
): AsyncGenerator<Entry> {
  let place = from;
  for (;;) {
    // Asked before the read, so that the last events are never missed.
    const live = isLive();
    for (const entry of existsSync(path) ? readJournal(path, place) : []) {
      place = entry.after;
      yield entry;
    }
    if (!live) return;
    await sleep(POLL_MS);
  }
}
