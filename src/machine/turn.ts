import { isCrowded } from "../agent/context/size.ts";
import type { RunState } from "../events/fold/state.ts";
import type { TurnEnd } from "../events/pursuit.ts";
import { spentBudget } from "./budget.ts";
import { loopIn } from "./loops.ts";

export const STEPS_IN = { planning: 15, acting: 50 };

/** The reason that the worker must hand control back before its next request, if there is one. */
export function turnMustStop(state: RunState): TurnEnd | undefined {
  const { stage } = state;
  if (state.blocker !== null) return "blocked";
  if (spentBudget(state)) return "budget";
  if (stage !== "planning" && stage !== "acting") return undefined;
  if (stage === "planning" && state.planUpdated) return "replied";
  if (loopIn(state.actions)) return "looping";
  return state.turnSteps >= STEPS_IN[stage] ? "step-limit" : undefined;
}

/** A plan that runs out of context goes on after a compaction: the checks that it has to draft are still to come. */
export function planNeedsRoom(state: RunState): boolean {
  return state.stage === "planning" && !turnMustStop(state) && isCrowded(state);
}
