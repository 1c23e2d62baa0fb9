import type { RunEvent } from "../../schema/events/event.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { attemptReport } from "../../schema/status.ts";
import { formatCount, formatDollars, oneLine, plural } from "../../util/format.ts";
import { type Line, line } from "./line.ts";

export function narrateAttempts(event: RunEvent, { attempts }: RunState): Line[] {
  switch (event.type) {
    case "attempts.started":
      return [line(`${attempts.length} attempts: ${attempts.map(({ name }) => name).join(", ")}`, "strong")];
    case "attempt.ended":
      return [
        line(
          `${event.outcome}: ${oneLine(event.reason, 200)}`,
          event.outcome === "proven" ? "good" : "warning",
        ),
      ];
    case "attempts.finished":
      return [line(`The work of attempt ${event.kept} is now in your files`, "strong")];
    default:
      return [];
  }
}

/** The attempts side by side, as rows under a heading. Empty for a run with one. */
export function attemptTable(state: RunState): string[][] {
  const rows = state.attempts.map((one) => {
    const { attempt, worker, status, kept, checks, spent } = attemptReport(state, one);
    const failing = checks.filter(({ passed, hidden }) => !passed && hidden !== "waiting");
    const score = failing.map(({ name, summary }) => `${name}: ${summary}`).join("; ") || "all pass";
    const money = spent.cost === null ? `${formatCount(spent.tokens)} tokens` : formatDollars(spent.cost);
    const outcome = kept ? `${status}, kept` : status;
    return [
      String(attempt),
      oneLine(worker, 40),
      outcome,
      `${plural(spent.steps, "step")}, ${money}`,
      oneLine(score),
    ];
  });
  return rows.length > 0 ? [["attempt", "worker", "outcome", "spent", "checks"], ...rows] : [];
}

export function attemptLines(state: RunState): Line[] {
  const table = attemptTable(state);
  const width = (column: number): number => Math.max(...table.map((row) => row[column]?.length ?? 0));
  const lines = table.map((row) =>
    line(
      `  ${row
        .map((cell, at) => cell.padEnd(width(at)))
        .join("  ")
        .trimEnd()}`,
    ),
  );
  if (state.keptAttempt === null) return lines;
  return [...lines, line(`  For another's files: untildone restore ${state.id} --to attempt-N`, "quiet")];
}
