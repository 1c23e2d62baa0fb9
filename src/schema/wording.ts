import { formatCount, formatDollars, formatDuration, plural } from "../util/format.ts";
import type { Spent } from "./events/lifecycle.ts";
import type { PlanStep } from "./events/pursuit.ts";
import { LIMITS, type Limit } from "./fold/budget.ts";
import type { Budget } from "./goal/goal.ts";

export function spentText({ steps, rounds, tokens, cached_share, estimated, cost, seconds }: Spent): string {
  const about = estimated ? "about " : "";
  const cached = cached_share > 0 ? ` (${Math.round(cached_share * 100)}% of input from cache)` : "";
  const parts = [
    formatDuration(seconds),
    plural(steps, "step"),
    rounds > 0 && plural(rounds, "round"),
    `${about}${formatCount(tokens)} tokens${cached}`,
    cost === null ? "cost unknown" : about + formatDollars(cost),
  ];
  return parts.filter(Boolean).join(", ");
}

/** `8h, 2000 steps`; with `spent`, `3m/8h, 12/2000 steps`. */
export function budgetText(budget: Budget, spent?: Spent): string {
  return (Object.keys(LIMITS) as Limit[])
    .flatMap((limit) => {
      const { used, format } = LIMITS[limit];
      const total = budget[limit];
      if (total === undefined) return [];
      const unit = limit === "time" || limit === "cost" ? "" : ` ${total === 1 ? limit.slice(0, -1) : limit}`;
      return `${spent ? `${format(used(spent))}/` : ""}${format(total)}${unit}`;
    })
    .join(", ");
}

const MARKS: Record<PlanStep["status"], string> = { todo: " ", doing: "~", done: "x", blocked: "?" };

export function planText(plan: readonly PlanStep[]): string {
  return plan
    .map(({ text, status, question }) => `- [${MARKS[status]}] ${text}${question ? ` (${question})` : ""}`)
    .join("\n");
}
