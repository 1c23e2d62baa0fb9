import type { RunEvent } from "../../schema/events/event.ts";
import type { Phase, Spent } from "../../schema/events/lifecycle.ts";
import { awaited } from "../../schema/fold/approvals.ts";
import { stateOfAttempt } from "../../schema/fold/attempts.ts";
import type { RunState } from "../../schema/fold/state.ts";

export type Share = Pick<Spent, "seconds" | "tokens" | "input_tokens" | "cached_tokens" | "cost">;

export interface Spending {
  phases: Partial<Record<Phase | "waiting", Share>>;
  /** Running totals, thinned so that a run of any length keeps a few hundred. */
  curve: Pick<Spent, "seconds" | "tokens" | "cost">[];
}

export const NO_SPENDING: Spending = { phases: {}, curve: [] };

const NOTHING: Share = { seconds: 0, tokens: 0, input_tokens: 0, cached_tokens: 0, cost: null };
const MOST_POINTS = 400;

/** Books what an event added to the run's own totals, so that the phases always sum to those. */
export function tallySpending(known: Spending, before: RunState, after: RunState, event: RunEvent): Spending {
  const [was, is] = [before.spent, after.spent];
  const phase = phaseOf(stateOfAttempt(before, event.attempt), event);
  const share = known.phases[phase] ?? NOTHING;
  const grown = (key: Exclude<keyof Share, "cost">): number => share[key] + is[key] - was[key];
  const isPriced = is.cost !== was.cost || ("cost" in event && event.cost === 0 && is.tokens > was.tokens);
  const booked: Share = {
    seconds: grown("seconds"),
    tokens: grown("tokens"),
    input_tokens: grown("input_tokens"),
    cached_tokens: grown("cached_tokens"),
    cost: isPriced ? (share.cost ?? 0) + (is.cost ?? 0) - (was.cost ?? 0) : share.cost,
  };
  const { seconds, tokens, cost } = is;
  return {
    phases: { ...known.phases, [phase]: booked },
    curve: tokens === was.tokens ? known.curve : [...thinned(known.curve), { seconds, tokens, cost }],
  };
}

function phaseOf(before: RunState, { type }: RunEvent): Phase | "waiting" {
  // A conversation has no machine, and summarises without leaving `act`.
  if (type === "summary.received") return "compact";
  return before.waiting || awaited(before) ? "waiting" : before.phase;
}

/** Keeps the last point of each slice of time, so that the start of a run stays as fine as its end. */
function thinned(curve: Spending["curve"]): Spending["curve"] {
  if (curve.length < MOST_POINTS) return curve;
  const slice = (curve.at(-1)?.seconds || 1) / (MOST_POINTS / 2);
  return [...new Map(curve.map((point) => [Math.floor(point.seconds / slice), point])).values()];
}
