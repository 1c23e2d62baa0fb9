// What each phase of an attempt came to, as pure functions of the fold that it left.

import { isCrowded } from "../agent/context/size.ts";
import { spentBudget, spentLimits } from "../schema/fold/budget.ts";
import type { RunState } from "../schema/fold/state.ts";
import { blockedBy, isHalfApplied, isStalled, itemTurns, looksMet, needsFreshStart } from "./conditions.ts";
import { isReadyToSplit } from "./race.ts";
import { awaitsBudgetForReview, isReviewCalledFor, nextAgenda } from "./review-rules.ts";
import { planNeedsRoom } from "./turn.ts";

/** The checks must run again, a review must answer a question, or a checklist must move on, before anything is concluded. */
type Detour = "changed" | "needsReview" | "nextItem";
/** The worker may not go on. Work that is `halfApplied` is first taken out. */
type Stop = "halfApplied" | "blocked" | "spent" | "stalled";

/** After the checks have run, at a baseline or at the end of a round. */
export function afterChecks(state: RunState): Detour | Stop | "passed" | "worse" | "failed" {
  return detourOf(state) ?? (isReadyForProof(state) ? "passed" : afterFailure(state));
}

/** A round stays open while its changes to tests wait for a ruling. */
export function afterVerify(state: RunState): ReturnType<typeof afterChecks> | "needsRuling" {
  return state.stage === "verifying" ? "needsRuling" : afterChecks(state);
}

export function afterPlan(state: RunState): Detour | Stop | "planned" | "unfinished" {
  if (state.stage === "planning") return "unfinished";
  const mayAct = state.planned && !isCrowded(state) && !isReadyToSplit(state);
  return detourOf(state) ?? stopOf(state) ?? (mayAct ? "planned" : "unfinished");
}

/** A review that was held to answer a question may leave the work still to be judged. */
export function afterReview(state: RunState): ReturnType<typeof afterChecks> | "ruled" {
  if (state.stage === "verifying") return "ruled";
  const result = afterChecks(state);
  return result === "passed" && nextAgenda(state) ? "needsReview" : result;
}

export function afterProof(state: RunState): Detour | Stop | "proven" | "worse" | "failed" {
  return detourOf(state) ?? (state.proof ? "proven" : afterFailure(state));
}

export function afterCompaction(state: RunState): Stop | "crowded" | "ready" | "needsPlan" | "split" {
  // A plan that has begun is closed by its own phase, whatever stops it.
  if (state.stage === "planning") return planNeedsRoom(state) ? "crowded" : "needsPlan";
  if (isReadyToSplit(state)) return stopOf(state) ?? "split";
  return stopOf(state) ?? (isCrowded(state) ? "crowded" : state.planned ? "ready" : "needsPlan");
}

export function afterRollback(state: RunState): Detour | Stop | "passed" | "stuck" | "failed" {
  const next = detourOf(state) ?? (isReadyForProof(state) ? "passed" : stopOf(state));
  return next ?? (needsFreshStart(state) ? "stuck" : "failed");
}

export function afterItem(state: RunState): Detour | Stop | "started" {
  return detourOf(state) ?? stopOf(state) ?? "started";
}

/** Whether the checks, or the files that they protect, have changed since they ran, and there is time to run them. */
export function needsBaseline(state: RunState): boolean {
  return state.renewal !== null && !spentLimits(state).includes("time");
}

function isReadyForProof(state: RunState): boolean {
  return state.renewal === null && looksMet(state) && !awaitsBudgetForReview(state);
}

function afterFailure(state: RunState): Stop | "worse" | "failed" {
  const goesBack = state.progress.remedy === "roll-back" || needsFreshStart(state);
  return stopOf(state) ?? (goesBack ? "worse" : "failed");
}

function detourOf(state: RunState): Detour | undefined {
  if (needsBaseline(state)) return "changed";
  if (state.renewal === null && isReviewCalledFor(state)) return "needsReview";
  return state.renewal === null && itemTurns(state) ? "nextItem" : undefined;
}

function stopOf(state: RunState): Stop | undefined {
  if (isHalfApplied(state)) return "halfApplied";
  if (blockedBy(state) !== undefined) return "blocked";
  if (spentBudget(state)) return "spent";
  return isStalled(state) ? "stalled" : undefined;
}
