import type { Model } from "../model/model.ts";
import { spentBudget } from "../schema/fold/budget.ts";
import type { RunState } from "../schema/fold/state.ts";

/** What we allow for a reply that has yet to come. */
const REPLY_TOKENS = 32_000;
/** A prompt's size is partly our estimate, and writing it to a cache costs extra. */
const PROMPT_MARGIN = 2;
/** What a token of output usually costs, in tokens of input. */
const OUTPUT_PRICE = 5;

/**
 * Whether the requests in flight may spend what is left of the budget. The next must then wait for them, so that
 * several subagents or attempts overrun a limit by no more than one thread can: by its last request.
 */
export function inFlightMayExhaust(state: RunState, price: Model["price"]): boolean {
  const inFlight = Object.values(state.inFlight);
  const spent = { ...state.spent, steps: state.spent.steps + inFlight.length };
  for (const { usage, cost } of inFlight) {
    const most = { ...usage, input: usage.input * PROMPT_MARGIN, output: REPLY_TOKENS };
    // It may have gone to a dearer model than ours.
    const atItsOwnRate = ((cost ?? 0) / Math.max(usage.input, 1)) * (most.input + most.output * OUTPUT_PRICE);
    spent.tokens += most.input + most.output;
    spent.cost = (spent.cost ?? 0) + Math.max(price?.of(most) ?? 0, atItsOwnRate);
  }
  return inFlight.length > 0 && spentBudget({ ...state, spent }) !== undefined;
}
