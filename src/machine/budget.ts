import type { Spent } from "../schema/events/lifecycle.ts";
import type { RunState } from "../schema/fold/state.ts";
import type { Budget } from "../schema/goal/goal.ts";
import { formatCount, formatDollars, formatDuration } from "../util/format.ts";

export type Limit = keyof Budget;

/** For each limit: what counts against it, and how an amount of it is written. */
export const LIMITS: Record<Limit, { used(spent: Spent): number; format(amount: number): string }> = {
  time: { used: ({ seconds }) => seconds, format: formatDuration },
  cost: { used: ({ cost }) => cost ?? 0, format: formatDollars },
  tokens: { used: ({ tokens }) => tokens, format: formatCount },
  steps: { used: ({ steps }) => steps, format: formatCount },
  rounds: { used: ({ rounds }) => rounds, format: formatCount },
};

/** The limits that forbid another request. A round that has begun may finish, so it is not among them. */
export function spentLimits({ budget, spent, stage }: RunState): Limit[] {
  return (Object.keys(LIMITS) as Limit[]).filter(
    (limit) =>
      !(limit === "rounds" && stage === "acting") &&
      LIMITS[limit].used(spent) >= (budget[limit] ?? Number.POSITIVE_INFINITY),
  );
}

export function spentBudget(state: RunState): Limit | undefined {
  return spentLimits(state)[0];
}
