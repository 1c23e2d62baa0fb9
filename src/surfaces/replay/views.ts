import { type Glimpse, JournalReader, type Place } from "../../client/journal.ts";
import type { RunEvent } from "../../schema/events/event.ts";
import { foldSpend } from "../../schema/fold/spend.ts";
import { fold, type RunState } from "../../schema/fold/state.ts";
import { MOST_ENTRIES, type TranscriptEntry } from "../view/transcript.ts";
import { EMPTY_VIEW, reduce, remember, type View } from "../view/view.ts";

const MOST_KEPT = 8;
/** Most of a journal, and of no account to a run's history: they matter to the transcript and to the run's state. */
const TOOL_TRAFFIC = new Set<string | undefined>(["tool.started", "file.writing", "tool.finished"]);
/** So many events nearly always fill a transcript. */
const TAIL = 10 * MOST_ENTRIES;

const SAVED = "view.json";
/** To reduce a tenth of a journal takes about as long as to skim all of it. */
const LEAST_SHARE = 0.9;

/** A view, and the place in the journal up to which it reaches. */
interface Known {
  view: View;
  place: Place;
}

/** By run, the least recently used first. */
const kept = new Map<string, Known>();

/** A run's view as it is now. Only the events since the last look are read. */
export function viewOf(run: string): View {
  return look(run).view;
}

/** Spares later processes their first look. */
export function saveView(run: string): void {
  const { view, place } = look(run);
  new JournalReader(run).saveCache(SAVED, view, place);
}

/** Undefined unless it is of nearly all of the journal. */
export function readSavedView(run: string): Known | undefined {
  const journal = new JournalReader(run);
  const saved = journal.readCache<View>(SAVED);
  return saved && saved.place.offset >= journal.bytes * LEAST_SHARE
    ? { view: saved.value, place: saved.place }
    : undefined;
}

export function entriesBefore(run: string, seq: number): TranscriptEntry[] {
  return skim(new JournalReader(run), seq - 1).transcript;
}

function look(run: string): Known {
  const journal = new JournalReader(run);
  let { view, place } = kept.get(run) ?? readSavedView(run) ?? firstLook(journal);
  for (const { event, after } of journal.read(place)) {
    view = reduce(view, { event });
    place = after;
  }
  kept.delete(run);
  kept.set(run, { view, place });
  for (const old of [...kept.keys()].slice(0, -MOST_KEPT)) kept.delete(old);
  return { view, place };
}

/** The same as to reduce every event, in a fraction of the time. */
function firstLook(journal: JournalReader): Known {
  const { state: run, place } = journal.end();
  return { view: { ...skim(journal, run.seq), run }, place };
}

/** The view at event `until`, but for `run`, which has missed the conversation before the `tail`. */
function skim(journal: JournalReader, until: number, tail = TAIL): View {
  const isRecent = (seq: number): boolean => seq > until - tail;
  let view = EMPTY_VIEW;
  /** A request matters only if it is lost or has company, so the next event decides whether it is read. */
  let request: Glimpse | undefined;
  const recall = (event: RunEvent): View => remember(view, event, roughly(view.run, event));
  for (const glimpse of journal.glimpse(until)) {
    const { seq, type, read } = glimpse;
    if (!isRecent(seq) && TOOL_TRAFFIC.has(type)) continue;
    const isAnswered = type === "reply.received" && Object.keys(view.run.inFlight).length === 0;
    if (request && !isAnswered) view = recall(request.read());
    request = undefined;
    if (isRecent(seq)) view = reduce(view, { event: read() });
    else if (type === "request.started") request = glimpse;
    else view = recall(read());
  }
  return isRecent(1) || view.transcript.length >= MOST_ENTRIES ? view : skim(journal, until, tail * 10);
}

/** Of a step, the history needs only what it cost. An attempt's step is charged to the attempt too. */
function roughly(run: RunState, event: RunEvent): RunState {
  const isStep = event.type === "request.started" || event.type === "reply.received";
  return isStep && event.attempt === undefined ? { ...run, ...foldSpend(run, event) } : fold(run, event);
}
