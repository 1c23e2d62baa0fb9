import type { RunState } from "../events/fold/state.ts";
import type { TurnEnd } from "../events/pursuit.ts";
import { spentBudget } from "./budget.ts";

const STEPS_TO_PLAN = 15;
const STEPS_IN_A_ROUND = 50;

/** The reason that the worker must hand control back before its next request, if there is one. */
export function turnMustStop(state: RunState): TurnEnd | undefined {
  if (state.blocker !== null) return "blocked";
  if (spentBudget(state)) return "budget";
  if (state.stage === "planning" && state.turnSteps >= STEPS_TO_PLAN) return "step-limit";
  if (state.stage === "acting" && state.turnSteps >= STEPS_IN_A_ROUND) return "step-limit";
  return undefined;
}
