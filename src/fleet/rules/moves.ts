// A Temporal workflow replays these, so they read no clock, file or random number.

import type { Ending, JobState, ScheduledJob } from "../../schema/batch/job.ts";
import { BudgetPool, hasOutgrown } from "./shares.ts";
import { type JobStates, stateOf, type Terms } from "./states.ts";

export type Move = [job: ScheduledJob, standing: JobState];

/** What to change next: jobs to skip, else jobs to start, else jobs for which no budget will be left. */
export function nextMoves(terms: Terms, states: JobStates): Move[] {
  const all = terms.jobs.map((job): Move => [job, stateOf(states, job.name)]);
  const waiting = all.filter(([, { status }]) => status === "waiting");
  const skips = waiting.flatMap((move) => skipOf(move, states));
  if (skips.length > 0) return skips;

  const ready = firstInQueues(all).filter(
    ([{ needs }, { status }]) =>
      status === "waiting" && needs.every((need) => stateOf(states, need).status === "done"),
  );
  const running = all.filter(([, { status }]) => status === "running").length;
  const starts = startsAmong(ready, terms.parallel - running, new BudgetPool(terms, states));
  if (starts.length > 0 || running > 0) return starts;
  const reason = "The batch's budget ran out.";
  return ready.map(([job, { spent }]) => [job, { status: "exhausted", spent, reason }]);
}

/** How a job stands after an attempt. What it left of its share is free again. */
export function afterAttempt(job: ScheduledJob, { share = {} }: JobState, ending: Ending): JobState {
  if (ending.status !== "exhausted" || !hasOutgrown(job, share, ending.spent)) return ending;
  return { status: "waiting", spent: ending.spent, share, reason: "It has used its share of the budget." };
}

/** Leaves out each job that has an unfinished one before it in its queue. */
function firstInQueues(all: Move[]): Move[] {
  const taken = new Set<string>();
  return all.filter(([{ queue }, { status }]) => {
    if (queue === undefined) return true;
    const isFirst = !taken.has(queue);
    if (status === "waiting" || status === "running") taken.add(queue);
    return isFirst;
  });
}

function skipOf([job, { spent }]: Move, states: JobStates): Move[] {
  const lost = job.needs.find((need) => !/^(waiting|running|done)$/.test(stateOf(states, need).status));
  if (lost === undefined) return [];
  return [[job, { status: "skipped", spent, reason: `It needs ${lost}, which is not done.` }]];
}

/** Every job gets a first share before any gets a second. */
function startsAmong(ready: Move[], room: number, pool: BudgetPool): Move[] {
  const inTurn = [...ready.filter(([, { share }]) => !share), ...ready.filter(([, { share }]) => share)];
  const starts: Move[] = [];
  for (const [job, standing] of inTurn) {
    if (starts.length >= room) break;
    const share = pool.reserve(job, standing);
    if (share) starts.push([job, { status: "running", spent: standing.spent, share }]);
  }
  return starts;
}
