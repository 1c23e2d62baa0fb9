import { statSync } from "node:fs";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../run/control/connect.ts";
import type { StreamedText } from "../run/control/socket.ts";
import { isLive, observe } from "../run/status.ts";
import type { RunEvent } from "../schema/events/event.ts";
import { pollJournal } from "../store/follow.ts";
import { type JournalEntry, placeAfter } from "../store/journal-reader.ts";
import { RunFolder } from "../store/run-folder.ts";
import { PATIENCE_MS } from "./send.ts";

/** Text that waits for a slow reader is dropped past this many pieces. */
const MAX_PIECES = 10_000;
const POLL_MS = 50;

/** Streamed text is a preview of the next `reply.received`, which holds the whole of it. */
export type Update = { event: RunEvent } | { text: string };

export interface Watching {
  /** Begin after the event with this `seq`. */
  after?: number;
  /** Whether a person is here, so that the run may ask and wait. */
  answers?: boolean;
  signal?: AbortSignal;
}

/**
 * A run's events and streamed text, in order, until it has no process and none is about to start.
 * Events are read from the journal, so a slow reader loses none and never slows the run.
 */
export async function* subscribe(
  run: string,
  { after = 0, answers = false, signal }: Watching = {},
): AsyncGenerator<Update> {
  const folder = new RunFolder(run);
  const pieces: StreamedText[] = [];
  let place = placeAfter(folder.journal, after);
  let streamingSince = 0;
  let socket: Socket | undefined;
  /** After a handover, the time until which the next process is waited for. */
  let expectedBy = 0;
  const isExpected = (): boolean => !signal?.aborted && Date.now() < expectedBy;

  function* textSoFar(): Generator<Update> {
    const due = pieces.findLastIndex((piece) => piece.after <= place.seq) + 1;
    for (const { text, after } of pieces.splice(0, due)) if (after >= streamingSince) yield { text };
  }

  async function listenIfLive(): Promise<boolean> {
    if (signal?.aborted || !isLive(folder)) return isExpected();
    if (socket?.destroyed !== false) {
      const onText = (piece: StreamedText): unknown => pieces.length < MAX_PIECES && pieces.push(piece);
      socket = await call(folder, "watch", { answers }, { onText });
    }
    return true;
  }

  /** The last look at one process may be the one that finds the handover. */
  async function* looks(): AsyncGenerator<Iterable<JournalEntry>> {
    do yield* pollJournal(folder.journal, listenIfLive, place);
    while (isExpected());
  }

  try {
    for await (const entries of looks()) {
      for (const entry of entries) {
        yield* textSoFar();
        if (signal?.aborted) return;
        place = entry.after;
        expectedBy = expectationAfter(entry.event) ?? expectedBy;
        // The socket may be slower than the file, and text that comes after its reply would be shown twice.
        if (/^(reply|request)\./.test(entry.event.type)) streamingSince = place.seq;
        if (place.seq > after) yield { event: entry.event };
      }
      yield* textSoFar();
    }
  } finally {
    socket?.destroy();
  }
}

function expectationAfter(event: RunEvent): number | undefined {
  if (event.type === "run.ended" && event.handover) return Date.parse(event.time) + PATIENCE_MS;
  return event.type === "run.resumed" ? 0 : undefined;
}

/** Resolves once a run at rest has a process again, or an event after `after`. */
export async function untilChanged(run: string, after: number, signal: AbortSignal): Promise<void> {
  const folder = new RunFolder(run);
  // Taken before the state, so that an event between the two is not slept through.
  const { size } = statSync(folder.journal);
  if (observe(folder).state.seq > after) return;
  while (!isLive(folder) && statSync(folder.journal).size === size) await sleep(POLL_MS, null, { signal });
}
