// A Temporal workflow replays these, so they read no clock, file or random number.

import type { Ending, Entry, Standing } from "../../schema/batch/job.ts";
import { type Board, standingOn, type Terms } from "./board.ts";
import { hasOutgrown, Purse } from "./shares.ts";

export type Move = [job: Entry, standing: Standing];

/** What to change next: jobs to skip, else jobs to start, else jobs for which no budget will be left. */
export function nextMoves(terms: Terms, board: Board): Move[] {
  const all = terms.jobs.map((job): Move => [job, standingOn(board, job.name)]);
  const waiting = all.filter(([, { status }]) => status === "waiting");
  const skips = waiting.flatMap((move) => skipOf(move, board));
  if (skips.length > 0) return skips;

  const ready = waiting.filter(([{ needs }]) =>
    needs.every((need) => standingOn(board, need).status === "done"),
  );
  const running = all.filter(([, { status }]) => status === "running").length;
  const starts = startsAmong(ready, terms.parallel - running, new Purse(terms, board));
  if (starts.length > 0 || running > 0) return starts;
  const reason = "The batch's budget ran out.";
  return ready.map(([job, { spent }]) => [job, { status: "exhausted", spent, reason }]);
}

/** How a job stands after an attempt. What it left of its share is free again. */
export function afterAttempt(job: Entry, { share = {} }: Standing, ending: Ending): Standing {
  if (ending.status !== "exhausted" || !hasOutgrown(job, share, ending.spent)) return ending;
  return { status: "waiting", spent: ending.spent, share, reason: "It has used its share of the budget." };
}

function skipOf([job, { spent }]: Move, board: Board): Move[] {
  const lost = job.needs.find((need) => !/^(waiting|running|done)$/.test(standingOn(board, need).status));
  if (lost === undefined) return [];
  return [[job, { status: "skipped", spent, reason: `It needs ${lost}, which is not done.` }]];
}

/** Every job gets a first share before any gets a second. */
function startsAmong(ready: Move[], room: number, purse: Purse): Move[] {
  const inTurn = [...ready.filter(([, { share }]) => !share), ...ready.filter(([, { share }]) => share)];
  const starts: Move[] = [];
  for (const [job, standing] of inTurn) {
    if (starts.length >= room) break;
    const share = purse.reserve(job, standing);
    if (share) starts.push([job, { status: "running", spent: standing.spent, share }]);
  }
  return starts;
}
