import { codeOf, messageOf } from "../config/errors.ts";
import { plural } from "../config/format.ts";
import type { NewEvent } from "../events/event.ts";
import type { RunState } from "../events/fold/state.ts";
import type { Outcome } from "../events/lifecycle.ts";
import { LIMITS, spentLimits } from "../machine/budget.ts";
import { budgetText } from "./wording.ts";

export interface End {
  outcome: Outcome;
  error?: unknown;
}

/** The last event of a process: why it ended, and the one command to type next. */
export function endingOf(state: RunState, end: End): Extract<NewEvent, { type: "run.ended" }> {
  const checks_by = [...new Set(state.goal?.checks.map(({ by }) => by))];
  return { type: "run.ended", outcome: end.outcome, ...explain(state, end), spent: state.spent, checks_by };
}

function explain(state: RunState, { outcome, error }: End): { reason: string; next: string } {
  const resume = `untildone resume ${state.id}`;
  switch (outcome) {
    case "done":
      return { reason: "Every check passed.", next: `untildone diff ${state.id}` };
    case "replied":
      return { reason: "The model replied.", next: `untildone exec --continue --run ${state.id} "…"` };
    case "blocked":
      return { reason: `The model says: ${state.blocker}`, next: resume };
    case "stalled":
      return { reason: `Nothing changed in ${plural(state.idle, "round")}.`, next: resume };
    case "paused":
      return { reason: messageOf(error ?? "The run was paused."), next: resume };
    case "failed":
      return {
        reason: codeOf(error) === "ENOSPC" ? "The disk is full. Free some space." : messageOf(error),
        next: resume,
      };
    case "exhausted": {
      const limits = spentLimits(state);
      const ranOut = budgetText(Object.fromEntries(limits.map((limit) => [limit, state.budget[limit]])));
      const doubled = limits.map((limit) => {
        const { used, format } = LIMITS[limit];
        return `--max-${limit} ${format(Math.ceil(used(state.spent) * 2)).replace("$", "")}`;
      });
      return { reason: `The budget ran out: ${ranOut}.`, next: [resume, ...doubled].join(" ") };
    }
  }
}
