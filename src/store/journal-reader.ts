import { closeSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import { JOURNAL_VERSION } from "../schema/events/envelope.ts";
import { RunEvent } from "../schema/events/event.ts";
import { migrateEvent } from "../schema/events/migrate.ts";
import { UsageError, unlessMissing } from "../util/errors.ts";
import { refuseNewer } from "../util/format-version.ts";

const CHUNK_BYTES = 256 * 1024;
const ENVELOPE_BYTES = 160;
const NEWLINE = 0x0a;

/** A point between two events: the one before it, and the byte at which the next begins. */
export interface Place {
  seq: number;
  offset: number;
}

export const START: Place = { seq: 0, offset: 0 };

export interface JournalEntry {
  event: RunEvent;
  /** The event as it is stored. */
  line: string;
  after: Place;
}

/** The journal's whole events from `from` on. A last line with no end is not yet an event, and is left out. */
export function* readJournal(path: string, from: Place = START): Generator<JournalEntry> {
  let { seq, offset } = from;
  for (const bytes of wholeLines(path, offset)) {
    const line = bytes.toString();
    seq += 1;
    offset += bytes.length + 1;
    yield { event: parseEvent(line, seq, path), line, after: { seq, offset } };
  }
}

/** An event that has not been parsed, and so has cost little. */
export interface Glimpse {
  seq: number;
  type: string | undefined;
  read(): RunEvent;
}

/** The events up to `until`, for a reader that needs few of them. */
export function* glimpseJournal(path: string, until: number): Generator<Glimpse> {
  let count = 0;
  for (const bytes of wholeLines(path, 0)) {
    const seq = ++count;
    if (seq > until) return;
    const type = /"type":"([\w.]+)"/.exec(bytes.toString("latin1", 0, ENVELOPE_BYTES))?.[1];
    yield { seq, type, read: () => parseEvent(bytes.toString(), seq, path) };
  }
}

/** The place after event `seq`, or the end if there are fewer. Lines are counted and not parsed, which is quick. */
export function placeAfter(path: string, seq: number): Place {
  const place = { ...START };
  for (const bytes of wholeLines(path, 0)) {
    if (place.seq >= seq) break;
    place.seq += 1;
    place.offset += bytes.length + 1;
  }
  return place;
}

/** Undefined if the run was killed before its first event, or has just been removed. */
export function firstLine(path: string): string | undefined {
  return unlessMissing(() => {
    const [bytes] = wholeLines(path, 0);
    return bytes?.toString();
  });
}

/** The CRC-32 of the journal's first `length` bytes. */
export function checksumOf(path: string, length: number): number {
  const descriptor = openSync(path, "r");
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    let crc = 0;
    for (let position = 0; position < length; position += CHUNK_BYTES) {
      const size = readSync(descriptor, chunk, 0, Math.min(CHUNK_BYTES, length - position), position);
      crc = crc32(chunk.subarray(0, size), crc);
    }
    return crc;
  } finally {
    closeSync(descriptor);
  }
}

function* wholeLines(path: string, from: number): Generator<Buffer> {
  const descriptor = openSync(path, "r");
  try {
    let rest = Buffer.alloc(0);
    for (let position = from; ; ) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const size = readSync(descriptor, chunk, 0, CHUNK_BYTES, position);
      if (size === 0) return;
      position += size;
      rest = Buffer.concat([rest, chunk.subarray(0, size)]);
      let start = 0;
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE, start)) {
        yield rest.subarray(start, end);
        start = end + 1;
      }
      rest = rest.subarray(start);
    }
  } finally {
    closeSync(descriptor);
  }
}

function parseEvent(line: string, seq: number, path: string): RunEvent {
  const damaged = (how: string): UsageError =>
    new UsageError(
      `${path}:${seq} is damaged: ${how}. It was left as it is; fix that line, or start a new run.`,
    );
  let value: Record<string, unknown> | null;
  try {
    value = JSON.parse(line);
  } catch {
    throw damaged("it is not JSON");
  }
  refuseNewer(path, "journal", value?.v, JOURNAL_VERSION);
  const { data: event } = RunEvent.safeParse(value && migrateEvent(value));
  if (!event) throw damaged("it is not an event that this version knows");
  if (event.seq !== seq) throw damaged(`it holds event ${event.seq}`);
  return event;
}
