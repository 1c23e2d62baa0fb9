// A spent time budget does not stop the last verify and proof, since the work may just have been finished. These
// rules keep them short.

import { type Evaluation, failed } from "../../checks/evaluate.ts";
import { holdFlakyTests } from "../../checks/flaky.ts";
import type { Place } from "../../checks/run-check.ts";
import { resultOf } from "../../schema/fold/verification.ts";
import type { Check } from "../../schema/goal/goal.ts";
import type { RunContext } from "../context.ts";

/** How long a check may go on past the budget, as a multiple of its usual time. */
const TIMES_USUAL = 3;
/** A check that used to fail at once, as on a syntax error, needs longer to pass. */
const LEAST_SECONDS = 10;
const LONGEST_TIMER_SECONDS = 2 ** 21;

export function isOutOfTime(run: RunContext): boolean {
  return secondsLeft(run) === 0;
}

/** The check with a timeout that ends soon after the time budget does. */
export function withinBudget(run: RunContext, check: Check): Check {
  const { baseline, latest, progress } = run.journal.state;
  const usual = [baseline, latest, progress.best?.verdict ?? null]
    .flatMap((verdict) => resultOf(verdict, check.name) ?? [])
    // One that was stopped says nothing of how long it takes.
    .flatMap(({ exit_code, hidden, seconds }) => (exit_code !== null || hidden ? seconds : []));
  const timeout = Math.ceil(secondsLeft(run) + Math.max(LEAST_SECONDS, TIMES_USUAL * Math.max(0, ...usual)));
  return timeout < check.timeout ? { ...check, timeout } : check;
}

/** Repeats a check's flaky tests while there is time. If that runs out, the check has not passed. */
export async function repeatFlakyTests(
  run: RunContext,
  evaluation: Evaluation,
  place: Place,
): Promise<Evaluation> {
  const seconds = Math.min(secondsLeft(run) + TIMES_USUAL * evaluation.result.seconds, LONGEST_TIMER_SECONDS);
  const overtime = new AbortController();
  const timer = setTimeout(() => overtime.abort(), seconds * 1000);
  const signal = AbortSignal.any([place.signal, overtime.signal]);
  try {
    return await holdFlakyTests(evaluation, { ...place, signal }, run.journal.state.goal?.known_flaky ?? []);
  } catch (error) {
    if (place.signal.aborted || !overtime.signal.aborted) throw error;
    const summary = "the time budget ran out while its flaky tests were repeated";
    return { ...failed(evaluation, summary, ""), failedOnRepeat: true };
  } finally {
    clearTimeout(timer);
  }
}

function secondsLeft({ journal }: RunContext): number {
  return Math.max(0, (journal.state.budget.time ?? Number.POSITIVE_INFINITY) - journal.elapsed());
}
