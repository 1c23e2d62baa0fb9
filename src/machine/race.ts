// When a run splits into several attempts, and whose work it keeps.

import type { Attempt } from "../schema/fold/attempts.ts";
import type { RunState } from "../schema/fold/state.ts";
import { mayDraft } from "../schema/goal/goal.ts";
import type { Settings } from "../schema/settings/schema.ts";
import { compareResults } from "./score.ts";

export function attemptCount({ attempts = 1, attempt_with = [] }: Settings): number {
  return Math.max(attempts, attempt_with.length);
}

/** Attempts share their drafted checks, so where those are allowed, the run makes one plan first. */
export function isReadyToSplit(state: RunState): boolean {
  const { settings, attempt, attempts, inPlace, goal, planned, item } = state;
  if (attemptCount(settings) < 2 || attempt || attempts.length > 0 || inPlace !== null) return false;
  return planned || item !== null || (goal !== null && !mayDraft(goal));
}

export function winnerOf({ attempts }: RunState): Attempt | undefined {
  return attempts.find(({ end }) => end?.outcome === "proven");
}

/**
 * The winner, or else the best by the checks that all of them have. One that failed before its first round has no work
 * to keep. Undefined if every one failed.
 */
export function attemptToKeep(state: RunState): Attempt | undefined {
  const shared = new Set(state.goal?.checks.map(({ name }) => name));
  const resultsOf = ({ latest }: Attempt) => latest?.results.filter(({ name }) => shared.has(name)) ?? [];
  const hasFailed = ({ end }: Attempt): boolean => end?.outcome === "failed";
  if (state.attempts.every(hasFailed)) return undefined;
  const ranked = state.attempts
    .filter((one) => !hasFailed(one) || one.spent.rounds > 0)
    .toSorted(
      (a, b) => compareResults(resultsOf(b), resultsOf(a)) || Number(hasFailed(a)) - Number(hasFailed(b)),
    );
  return winnerOf(state) ?? ranked[0];
}
