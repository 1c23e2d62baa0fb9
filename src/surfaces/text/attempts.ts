import { attemptTable } from "../../schema/attempt-wording.ts";
import type { RunEvent } from "../../schema/events/event.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { oneLine } from "../../util/format.ts";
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
