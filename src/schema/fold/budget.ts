import { formatCount, formatDollars, formatDuration } from "../../util/format.ts";
import type { Spent } from "../events/lifecycle.ts";
import type { Budget } from "../goal/goal.ts";
import type { RunState } from "./state.ts";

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
