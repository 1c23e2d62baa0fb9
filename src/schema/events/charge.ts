import type { Usage } from "./conversation.ts";

/** What something used, and its cost in dollars where that is known. */
export interface Charge {
  usage: Usage;
  cost: number | null;
  cost_estimated?: boolean;
}

export const NO_CHARGE: Charge = {
  usage: { input: 0, cached: 0, cache_write: 0, output: 0, reasoning: 0, estimated: false },
  cost: null,
};

export function sumOf(one: Charge, other: Charge): Charge {
  return combine(one, other, (a, b) => a + b);
}

/** How far each figure of `total` is above that of `part`. */
export function beyond(total: Charge, part: Charge): Charge {
  return combine(total, part, (a, b) => Math.max(0, a - b));
}

function combine(one: Charge, other: Charge, join: (a: number, b: number) => number): Charge {
  const tokens = (key: Exclude<keyof Usage, "estimated">): number => join(one.usage[key], other.usage[key]);
  return {
    usage: {
      input: tokens("input"),
      cached: tokens("cached"),
      cache_write: tokens("cache_write"),
      output: tokens("output"),
      reasoning: tokens("reasoning"),
      estimated: one.usage.estimated || other.usage.estimated,
    },
    cost: one.cost === null && other.cost === null ? null : join(one.cost ?? 0, other.cost ?? 0),
  };
}
