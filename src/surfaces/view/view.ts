// What every surface shows of a run. This folder also runs in the browser, so it uses nothing of Node's.

import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import type { RunEvent } from "../../schema/events/event.ts";
import { fold, type RunState } from "../../schema/fold/state.ts";
import { EMPTY_TALLY, type History, type Tally, tallyWith } from "../report/tally.ts";
import { type TranscriptEntry, transcribe } from "./transcript.ts";

/** Plain JSON, and no larger for a longer run. `run` is the journal's own fold. */
export interface View extends Tally {
  /** The newest entries, oldest first. */
  transcript: TranscriptEntry[];
  /** The reply so far, until its entry replaces it. */
  streamed: string;
}

export const EMPTY_VIEW: View = { ...EMPTY_TALLY, transcript: [], streamed: "" };

const MOST = { rounds: 500, points: 1000, listed: 100, streamed: 100_000 };
const LISTS = ["rollbacks", "protectedEdits", "commits", "warnings", "revisions"] as const;
const ENDS_STREAM = /^(reply\.received|request\.|run\.(ended|resumed))/;

/** The one reducer behind every live surface. An event that the view has already seen changes nothing. */
export function reduce(view: View, update: { event: RunEvent } | { text: string }): View {
  if ("text" in update) return { ...view, streamed: (view.streamed + update.text).slice(-MOST.streamed) };
  const { event } = update;
  if (event.seq <= view.run.seq) return view;
  const tallied = remember(view, event, fold(view.run, event));
  const isOwn = !("thread" in event) || event.thread === MAIN_THREAD;
  return {
    ...tallied,
    transcript: transcribe(view.transcript, event, tallied.run),
    streamed: isOwn && ENDS_STREAM.test(event.type) ? "" : view.streamed,
  };
}

/** The part of `reduce` that keeps the history, given the run's state after the event. */
export function remember(view: View, event: RunEvent, run: RunState): View {
  return bounded(tallyWith(view, event, run));
}

/** A report is made once, and keeps all of a run's history. A view may be open for weeks. */
function bounded(all: View): View {
  const long = LISTS.find((list) => all[list].length > MOST.listed);
  if (long) return bounded({ ...all, [long]: all[long].slice(-MOST.listed) });
  const isLong = ({ rounds, series }: History): boolean =>
    rounds.length > MOST.rounds || series.some(({ points }) => points.length > MOST.points);
  if (!isLong(all) && !all.histories.some(isLong)) return all;
  return { ...shortened(all), histories: all.histories.map(shortened) };
}

function shortened<Known extends History>(history: Known): Known {
  const series = history.series.map(({ points, ...rest }) => ({
    ...rest,
    points: points.filter((_, at) => points.length <= MOST.points || at % 2 === 0),
  }));
  return { ...history, series, rounds: history.rounds.slice(-MOST.rounds) };
}
