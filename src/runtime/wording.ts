import { formatCount, formatDollars, formatDuration, plural } from "../config/format.ts";
import type { Spent } from "../events/lifecycle.ts";
import type { Budget } from "../goal/goal.ts";
import { LIMITS, type Limit } from "../machine/budget.ts";

export function spentText({ steps, rounds, tokens, cost, seconds }: Spent): string {
  const parts = [
    formatDuration(seconds),
    plural(steps, "step"),
    rounds > 0 && plural(rounds, "round"),
    `${formatCount(tokens)} tokens`,
  ];
  return [...parts, cost === null ? "cost unknown" : formatDollars(cost)].filter(Boolean).join(", ");
}

/** `8h, 2000 steps`; with `spent`, `3m/8h, 12/2000 steps`. */
export function budgetText(budget: Budget, spent?: Spent): string {
  return (Object.keys(LIMITS) as Limit[])
    .flatMap((limit) => {
      const { used, format } = LIMITS[limit];
      const total = budget[limit];
      if (total === undefined) return [];
      const unit = limit === "time" || limit === "cost" ? "" : ` ${limit}`;
      return `${spent ? `${format(used(spent))}/` : ""}${format(total)}${unit}`;
    })
    .join(", ");
}
