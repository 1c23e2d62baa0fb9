// The attempts side by side: for the terminal, the page, the report and the progress file.

import { formatCount, formatDollars, oneLine, plural } from "../util/format.ts";
import type { RunState } from "./fold/state.ts";
import { type AttemptReport, attemptReport } from "./status.ts";

export function attemptWords({
  worker,
  status,
  kept,
  checks,
  spent,
}: AttemptReport): Record<"worker" | "outcome" | "spent" | "score", string> {
  const failing = checks.filter(({ passed, hidden }) => !passed && hidden !== "waiting");
  const score = failing.map(({ name, summary }) => `${name}: ${summary}`).join("; ") || "all pass";
  const money = spent.cost === null ? `${formatCount(spent.tokens)} tokens` : formatDollars(spent.cost);
  return {
    worker: oneLine(worker, 40),
    outcome: kept ? `${status}, kept` : status,
    spent: `${plural(spent.steps, "step")}, ${money}`,
    score: oneLine(score),
  };
}

/** Rows under a heading. Empty for a run with one attempt. */
export function attemptTable(state: RunState): string[][] {
  const rows = state.attempts.map((one) => {
    const { worker, outcome, spent, score } = attemptWords(attemptReport(state, one));
    return [String(one.number), worker, outcome, spent, score];
  });
  return rows.length > 0 ? [["attempt", "worker", "outcome", "spent", "checks"], ...rows] : [];
}
