import { formatDuration } from "../../config/format.ts";
import type { RunState } from "../../events/fold/state.ts";
import type { CheckResult } from "../../events/pursuit.ts";
import type { Status } from "../../runtime/status.ts";
import { spentText } from "../../runtime/wording.ts";
import { type Line, line, type Tone } from "./line.ts";

export const TONES: Record<Status, Tone> = {
  done: "good",
  replied: "good",
  running: "strong",
  waiting: "warning",
  paused: "warning",
  exhausted: "warning",
  blocked: "warning",
  stalled: "warning",
  failed: "bad",
  crashed: "bad",
};

export function field(name: string, value: string, tone?: Tone): Line {
  return line(`${name.padEnd(8)}${value.replaceAll("\n", `\n${" ".repeat(8)}`)}`, tone);
}

export function resultLines(results: readonly CheckResult[]): Line[] {
  return results.map(({ name, passed, summary, seconds }) =>
    line(`  ${passed ? "✓" : "✗"} ${name}: ${summary} (${formatDuration(seconds)})`, passed ? "good" : "bad"),
  );
}

/** What every ending says: the reason, what passes and what does not, what was spent, and what to type. */
export function endingLines({ ending, latest, spent }: RunState): Line[] {
  if (!ending) return [];
  return [
    line(`${ending.outcome}: ${ending.reason}`, TONES[ending.outcome]),
    ...resultLines(latest?.results ?? []),
    field("Spent", spentText(spent)),
    field("Next", ending.next, "strong"),
  ];
}
