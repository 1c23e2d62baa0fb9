import type { Model } from "../model/model.ts";
import { spentBudget } from "../schema/fold/budget.ts";
import type { RunState } from "../schema/fold/state.ts";

/** What we allow for a reply that has yet to come. */
const REPLY_TOKENS = 32_000;
/** A prompt's size is partly our estimate, and writing it to a cache costs extra. */
const PROMPT_MARGIN = 2;

/**
 * Whether the requests in flight may spend what is left of the budget. The next must then wait for them, so that
 * several subagents overrun a limit by no more than one thread can: by its last request.
 */
export function inFlightMayExhaust(state: RunState, price: Model["price"]): boolean {
  const inFlight = Object.values(state.inFlight);
  const spent = { ...state.spent, steps: state.spent.steps + inFlight.length };
  for (const { usage } of inFlight) {
    const most = { ...usage, input: usage.input * PROMPT_MARGIN, output: REPLY_TOKENS };
    spent.tokens += most.input + most.output;
    spent.cost = (spent.cost ?? 0) + (price?.of(most) ?? 0);
  }
  return inFlight.length > 0 && spentBudget({ ...state, spent }) !== undefined;
}
