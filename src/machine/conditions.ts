import { wasCutShort } from "../schema/events/pursuit.ts";
import type { CheckResult } from "../schema/events/verification.ts";
import { spentBudget } from "../schema/fold/budget.ts";
import { hasOwnChecks, isItemMet } from "../schema/fold/goal.ts";
import type { Best } from "../schema/fold/progress.ts";
import type { RunState } from "../schema/fold/state.ts";
import { isUnsound, openTestQuestion } from "../schema/fold/test-changes.ts";
import { oneLine, plural, someOf } from "../util/format.ts";
import { isHeldToMetric } from "./progress.ts";
import { compareResults } from "./score.ts";

const ROUNDS_OF_REFUSED_CHANGES = 3;

/** Whether the checks passed on the files as they are, and that is reason to believe the goal met. */
export function looksMet(state: RunState): boolean {
  const { goal, latest, item, items } = state;
  if (!latest?.passed || state.heldBack !== null || goal?.checks.length === 0) return false;
  if (state.hasNews || isMidTurn(state)) return false;
  if (!item && items.length > 0) return items.every(isItemMet) && state.blocker === null;
  // A draft that passes before any work failed only by chance, or for want of something in the copy.
  if (hasOwnChecks(state)) return state.turnEnd !== null;
  if (item) return false;
  return !provesNothing(state) || saysItIsDone(state);
}

/** Whether we cut the newest round short, and the worker can go on. It may have more to do than the checks show. */
export function isMidTurn(state: RunState): boolean {
  return wasCutShort(state.turnEnd) && !spentBudget(state) && !isStalled(state);
}

/** Whether the model stopped of its own accord, on these very files, with no question open. */
function saysItIsDone({ turnEnd, planned, plan, progress }: RunState): boolean {
  return (
    turnEnd === "replied" &&
    planned &&
    progress.wentBackTo === null &&
    plan.every(({ status }) => status !== "blocked")
  );
}

/**
 * Whether a result lets the work in hand count as met. A check of the whole goal that already failed when an
 * item was taken up need only be no worse: it has to pass at the end of the list.
 */
export function isAcceptable({ item, goal }: RunState, result: CheckResult): boolean {
  if (result.passed || result.hidden === "waiting") return true;
  const before = item?.results.find(({ name }) => name === result.name);
  const isDrafted = goal?.checks.some((check) => check.name === result.name && check.item !== undefined);
  return before !== undefined && !before.passed && !isDrafted && compareResults([result], [before]) >= 0;
}

/** A typed objective whose checks passed before any work was done, and for which none were drafted. */
export function provesNothing(state: RunState): boolean {
  return (
    state.goal?.source === "typed" &&
    state.items.length === 0 &&
    state.baseline?.passed === true &&
    state.baseline.results.length > 0 &&
    !hasOwnChecks(state)
  );
}

/** Why only a person can take the run further, if that is so. */
export function blockedBy(state: RunState): string | undefined {
  const { blocker, progress, items, item } = state;
  const question = modelsQuestion(state);
  if (question !== undefined) return `The model ${blocker === null ? "asks" : "says"}: ${question}`;
  if (progress.refusedChanges.rounds.length >= ROUNDS_OF_REFUSED_CHANGES) {
    return `The model keeps trying to change protected files, so the goal may need that: ${someOf(progress.refusedChanges.paths)}`;
  }
  const open = items.filter((one) => !isItemMet(one));
  if (open.length === 0)
    return lacksChecks(state)
      ? "There is no check to prove the goal by, and the model drafted none."
      : undefined;
  if (item || open.some(({ status }) => status === "todo")) return undefined;
  const lines = open.flatMap(({ text, status, question, parked }) => [
    `\n  ${status}: ${oneLine(text.split("\n", 1).join(""), 60)}${question ? ` (${question})` : ""}`,
    parked
      ? `\n    Its work was taken back. To see it: untildone restore ${state.id} --to ${parked.round}`
      : "",
  ]);
  return `${items.length - open.length} of ${plural(items.length, "item")} proven.${lines.join("")}`;
}

/** A new project is given a round first, in which it may get a test command. */
function lacksChecks(state: RunState): boolean {
  const { goal, planned, turnEnd } = state;
  if (goal?.checks.length !== 0 || !planned) return false;
  return !goal.new_project || (turnEnd !== null && !isMidTurn(state));
}

/** The model's own words, if they are what blocks the run. */
export function modelsQuestion(state: RunState): string | undefined {
  const { blocker, progress, plan } = state;
  if (blocker !== null) return blocker;
  if (progress.refusedChanges.rounds.length >= ROUNDS_OF_REFUSED_CHANGES) return undefined;
  const parked = plan.filter(({ status }) => status === "blocked");
  const isRestDone =
    state.turnEnd !== null && plan.every(({ status }) => status === "blocked" || status === "done");
  return parked.length > 0 && (isRestDone || isStalled(state))
    ? parked.map(({ text, question }) => question ?? text).join(" ")
    : undefined;
}

/** The run is stopping without changes that need the user's yes, and what is left of the work has broken something. */
export function isHalfApplied(state: RunState): boolean {
  const { latest, item, withdrawn } = state;
  const isStopping = blockedBy(state) !== undefined || isStalled(state) || spentBudget(state) !== undefined;
  const lacksYes = openTestQuestion(state) !== undefined || state.putBack.some(({ waits }) => waits);
  return isStopping && lacksYes && !item && !withdrawn && latest !== null && isUnsound(state, latest);
}

export function isStalled({ progress }: RunState): boolean {
  return progress.remedy === "give-up";
}

/** Whether the item in hand is over, one way or another, or the next is waiting to be taken up. */
export function itemTurns(state: RunState): boolean {
  const { item, items, proof, turnEnd, latest } = state;
  if (!item) return items.some(({ status }) => status === "todo") && !spentBudget(state);
  const isDoneUnchecked = !hasOwnChecks(state) && turnEnd === "replied" && latest?.passed === true;
  return proof !== null || isDoneUnchecked || blockedBy(state) !== undefined || isStalled(state);
}

/** The snapshot to go back to now, if a remedy or the run's end calls for it. */
export function rollbackTarget(state: RunState): Pick<Best, "tree" | "round" | "seq"> | undefined {
  const { best, origin, remedy, peak } = state.progress;
  const isEnding = isStalled(state) || spentBudget(state) !== undefined;
  const isDue = isEnding || remedy === "roll-back" || remedy === "restart" || remedy === "escalate";
  const start = origin && isHeldToMetric(state) ? { tree: origin.tree, round: 0, seq: 0 } : undefined;
  const target = best ? peak && best : start;
  // The files may be back already, if a kill came before the rollback was recorded and the model told.
  const isAway = target?.tree !== state.latest?.tree || remedy === "roll-back";
  return isDue && target && isAway ? target : undefined;
}

export function needsFreshStart({ progress }: RunState): boolean {
  return progress.remedy === "restart" || progress.remedy === "escalate";
}
