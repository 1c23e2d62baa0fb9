import type { Spent } from "../events/lifecycle.ts";
import type { Limit } from "../fold/budget.ts";
import type { Budget } from "../goal/goal.ts";

/** The part of what a run has spent that can be added up. */
export type Spend = Pick<Spent, "steps" | "rounds" | "tokens" | "cost" | "seconds">;

export const NOTHING_SPENT: Spend = { steps: 0, rounds: 0, tokens: 0, cost: null, seconds: 0 };

const FIELDS = { time: "seconds", cost: "cost", tokens: "tokens", steps: "steps", rounds: "rounds" } as const;

export function used(spend: Spend, limit: Limit): number {
  return spend[FIELDS[limit]] ?? 0;
}

export function sumOf(spends: readonly Spend[]): Spend {
  return spends.reduce((sum, spend) => combine(sum, spend, (a, b) => a + b), NOTHING_SPENT);
}

/** By how much `spend` is more than `other`, if it is. */
export function excessOf(spend: Spend, other: Spend): Spend {
  return combine(spend, other, (a, b) => Math.max(0, a - b));
}

/** Of two accounts of one job, the fuller. */
export function mostOf(spend: Spend, other: Spend): Spend {
  return combine(spend, other, Math.max);
}

function combine(a: Spend, b: Spend, operate: (a: number, b: number) => number): Spend {
  return {
    steps: operate(a.steps, b.steps),
    rounds: operate(a.rounds, b.rounds),
    tokens: operate(a.tokens, b.tokens),
    cost: a.cost === null && b.cost === null ? null : operate(a.cost ?? 0, b.cost ?? 0),
    seconds: operate(a.seconds, b.seconds),
  };
}

export function limitsIn(budget: Budget): [Limit, number][] {
  return Object.entries(budget).filter((entry): entry is [Limit, number] => entry[1] !== undefined);
}
