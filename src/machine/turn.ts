import { isCrowded } from "../agent/context/size.ts";
import type { TurnEnd } from "../schema/events/pursuit.ts";
import { spentBudget } from "../schema/fold/budget.ts";
import type { RunState } from "../schema/fold/state.ts";
import { threadOf } from "../schema/fold/threads.ts";
import { loopIn } from "./loops.ts";

export const STEPS_IN = { planning: 15, acting: 50 };
const CUT_OFF_PLANS = 2;

/** The reason that the worker must hand control back before its next request, if there is one. */
export function turnMustStop(state: RunState): TurnEnd | undefined {
  const { stage } = state;
  if (state.blocker !== null) return "blocked";
  if (spentBudget(state)) return "budget";
  if (state.kind === "conversation") return loopIn(state.actions) ? "looping" : undefined;
  if (stage !== "planning" && stage !== "acting") return undefined;
  if (stage === "planning" && state.planUpdated) return "replied";
  if (stage === "planning" && rambles(state)) return "step-limit";
  if (loopIn(state.actions)) return "looping";
  return state.turnSteps >= STEPS_IN[stage] ? "step-limit" : undefined;
}

/** Asked to go on with a plan that was cut off, a small model only repeats it. Its steps are better spent on the work. */
function rambles(state: RunState): boolean {
  const { setbacks, overflowed } = threadOf(state);
  return setbacks >= CUT_OFF_PLANS && !overflowed && state.turnSteps >= CUT_OFF_PLANS;
}

/** A plan that runs out of context goes on after a compaction: the checks that it has to draft are still to come. */
export function planNeedsRoom(state: RunState): boolean {
  return state.stage === "planning" && !turnMustStop(state) && isCrowded(state);
}
