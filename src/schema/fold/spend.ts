import type { Charge } from "../events/charge.ts";
import type { RunEvent } from "../events/event.ts";
import type { Spent } from "../events/lifecycle.ts";

export interface SpendState {
  spent: Spent;
  /** By thread: what each request now in flight costs if it is lost. */
  inFlight: Record<string, Charge>;
}

const NO_TOKENS = { tokens: 0, input_tokens: 0, cached_tokens: 0, cached_share: 0, estimated: false };

export const NO_SPEND: SpendState = {
  spent: { steps: 0, rounds: 0, ...NO_TOKENS, cost: null, seconds: 0 },
  inFlight: {},
};

export function foldSpend(state: SpendState, event: RunEvent): Partial<SpendState> {
  const spent = { ...state.spent, seconds: event.elapsed };
  const landed = (thread: string): SpendState["inFlight"] =>
    Object.fromEntries(Object.entries(state.inFlight).filter(([name]) => name !== thread));

  switch (event.type) {
    case "round.started":
      return { spent: { ...spent, rounds: event.round } };
    case "request.started":
      return {
        spent,
        inFlight: {
          ...state.inFlight,
          [event.thread]: { usage: event.usage, cost: event.cost, cost_estimated: event.cost_estimated },
        },
      };
    case "request.failed": {
      const lost = event.charged ? state.inFlight[event.thread] : undefined;
      return { spent: lost ? charge(spent, lost) : spent, inFlight: landed(event.thread) };
    }
    case "reply.received":
      return { spent: { ...charge(spent, event), steps: spent.steps + 1 }, inFlight: landed(event.thread) };
    case "summary.received":
      return { spent: charge(spent, event), inFlight: landed(event.thread) };
    case "agent.stopped":
      return { spent: event.usage.input > 0 || event.cost ? charge(spent, event) : spent };
    case "run.resumed":
      return { spent: Object.values(state.inFlight).reduce(charge, spent), inFlight: {} };
    default:
      return { spent };
  }
}

function charge(spent: Spent, { usage, cost, cost_estimated = false }: Charge): Spent {
  const [input_tokens, cached_tokens] = [
    spent.input_tokens + usage.input,
    spent.cached_tokens + usage.cached,
  ];
  return {
    ...spent,
    tokens: spent.tokens + usage.input + usage.output,
    input_tokens,
    cached_tokens,
    cached_share: Math.round((1000 * cached_tokens) / Math.max(input_tokens, 1)) / 1000,
    // A cost that leaves out a request with no price is no exact figure either.
    estimated:
      spent.estimated ||
      usage.estimated ||
      cost_estimated ||
      (spent.tokens > 0 && (cost === null) !== (spent.cost === null)),
    cost: cost === null ? spent.cost : (spent.cost ?? 0) + cost,
  };
}
