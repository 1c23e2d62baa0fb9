import type { RunState } from "../../schema/fold/state.ts";
import { type Line, line } from "../text/line.ts";
import { endingLines, field, TONES } from "../text/summary.ts";

/** A run's ending, for a chat. A turn that was answered or interrupted needs no words. */
export function endingInChat(run: RunState): Line[] {
  const { ending, goal } = run;
  if (!ending || (!goal && (ending.outcome === "replied" || ending.outcome === "paused"))) return [];
  const told = goal ? endingLines(run, []) : [line(ending.reason, TONES[ending.outcome])];
  return [...told, ...nextLines(nextInChat(run))];
}

export function nextLines(next: string | undefined): Line[] {
  return next ? [field("Next", next, "strong")] : [];
}

/** What to type after an ending, in a chat's own commands. Undefined if the prompt is answer enough. */
export function nextInChat({ ending, goal, isCleared }: RunState): string | undefined {
  if (!ending || isCleared) return undefined;
  const flags = ending.resumeFlags;
  if (ending.outcome === "exhausted") return `/goal budget ${flags ?? ""}`.trim();
  if (!goal) return undefined;
  if (ending.outcome === "done") return "/report, /diff, /commit, or type what else you want done";
  if (flags) return `/goal resume ${flags}`;
  if (ending.outcome === "blocked") return "your answer, or /goal clear";
  return ending.outcome === "stalled" ? "/goal resume A HINT" : "/goal resume";
}
