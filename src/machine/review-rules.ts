// When a review is due and what it is for, as pure functions of the fold.

import type { TurnEnd } from "../schema/events/pursuit.ts";
import type { Agenda } from "../schema/events/review.ts";
import { spentLimits } from "../schema/fold/budget.ts";
import { type Finding, liveFindings } from "../schema/fold/review.ts";
import type { RunState } from "../schema/fold/state.ts";
import { awaitingRuling } from "../schema/fold/test-changes.ts";
import { resultOf } from "../schema/fold/verification.ts";
import { mayDraft } from "../schema/goal/goal.ts";
import type { ReviewStatus } from "../schema/review-record.ts";
import { looksMet } from "./conditions.ts";

/** How many reviews of one objective may look for findings. */
export const MAX_REVIEWS = 3;
const STEPS = { findings: 30, other: 12 };

/** What the next review would be for. Undefined if there is nothing for one to do, or no budget for it. */
export function nextAgenda(folded: RunState): Agenda | undefined {
  const state = asReviewed(folded);
  if (!isReviewOn(state) || !canPayForReview(state)) return undefined;
  const agenda = {
    seeks_findings: looksMet(state) && lacksReview(state),
    rules_on: awaitingRuling(state),
    disputed: failingFindings(state).flatMap(({ name, status }) => (status === "disputed" ? name : [])),
  };
  return agenda.seeks_findings || agenda.rules_on.length > 0 || agenda.disputed.length > 0
    ? agenda
    : undefined;
}

/** A round that waits for a ruling is not on the record yet, but its results are what a review goes by. */
export function asReviewed(state: RunState): RunState {
  return state.rulingRequest ? { ...state, latest: state.rulingRequest.verdict } : state;
}

/** Whether the review's state has work to do that does not wait for the checks to pass. */
export function isReviewCalledFor(state: RunState): boolean {
  if (!isReviewOn(state)) return failingFindings(state).length > 0;
  if (state.review) return canPayForReview(state);
  return nextAgenda(state)?.seeks_findings === false;
}

/** The checks pass, but the goal cannot be called met: it needs a review, and the budget is spent. */
export function awaitsBudgetForReview(state: RunState): boolean {
  return looksMet(state) && lacksReview(state) && !canPayForReview(state) && !areChecksWholeGoal(state);
}

/** Whether the work as it stands should still be judged against the objective. */
export function lacksReview(state: RunState): boolean {
  const { reviews, item, spent } = state;
  if (!isReviewOn(state) || item !== null || reviews.isWaived) return false;
  // Its checks passed at the start, so there is no work to judge.
  if (spent.rounds === 0 && areChecksWholeGoal(state)) return false;
  return reviews.clean === null && reviews.count < MAX_REVIEWS;
}

/** How far the work as it stands has been reviewed. */
export function reviewStatus(state: RunState): ReviewStatus {
  const { clean, count } = state.reviews;
  if (clean) return clean.end === "replied" ? "reviewed" : "out of steps";
  if (!isReviewOn(state) || state.reviews.isWaived) return "off";
  if (count >= MAX_REVIEWS) return "out of reviews";
  return lacksReview(state) ? "out of budget" : "no work";
}

/** The reason that the reviewer must stop before its next request, if there is one. */
export function reviewMustStop(state: RunState): TurnEnd | undefined {
  if (stepsLeft(state) <= 0) return "step-limit";
  return canPayForReview(state) ? undefined : "budget";
}

export function stepsLeft({ review }: RunState): number {
  return review ? STEPS[review.seeks_findings ? "findings" : "other"] - review.steps : 0;
}

export function failingFindings(state: RunState): Finding[] {
  return liveFindings(state).filter(({ name }) => resultOf(state.latest, name)?.passed === false);
}

export function isReviewOn({ settings }: RunState): boolean {
  return settings.review !== false;
}

/** A review is no round, so the limit on rounds does not stop one. */
export function canPayForReview(state: RunState): boolean {
  return spentLimits(state).every((limit) => limit === "rounds");
}

/** So it is for a goal file with checks: its author has said that they define done. */
export function areChecksWholeGoal({ goal }: RunState): boolean {
  return goal !== null && !mayDraft(goal);
}
