import { type Observed, UNDONE, waitOf } from "../../schema/status.ts";
import { budgetText, planText, spentText } from "../../schema/wording.ts";
import { oneLine } from "../../util/format.ts";
import { attemptLines } from "./attempts.ts";
import { type Line, line } from "./line.ts";
import { refusalLines } from "./permission.ts";
import { field, resultLines, TONES } from "./summary.ts";

/** How a run stands. What to type next is each surface's own to say. */
export function standingLines(observed: Observed): Line[] {
  const { state, status } = observed;
  const { id, goal, said, plan } = state;
  return [
    field("Run", `${id} in ${state.workspace}`),
    field(goal ? "Goal" : "Task", oneLine(goal?.objective ?? said[0] ?? "", 200)),
    field("Status", `${status}: ${detailOf(observed)}`, TONES[status]),
    ...(state.isUndone
      ? [field("Files", `${UNDONE} To bring it back: untildone restore ${id} --to last`, "warning")]
      : []),
    ...resultLines(state.latest?.results ?? []),
    ...attemptLines(state),
    ...(plan.length > 0 ? [field("Plan", planText(plan))] : []),
    ...refusalLines(state),
    ...(state.pullRequest ? [field("PR", state.pullRequest.url)] : []),
    field("Spent", spentText(state.spent)),
    ...state.priceNotes.map((note) => field("Price", note, "warning")),
    field("Budget", budgetText(state.budget)),
  ];
}

export function listLines(runs: readonly Observed[], withWorkspace = false): Line[] {
  return [
    line("RUN         STATUS     STARTED           STEPS  GOAL", "strong"),
    ...runs.map((run) => line(row(run, withWorkspace))),
  ];
}

function row({ state, status }: Observed, withWorkspace: boolean): string {
  // Swedish dates are ISO dates, in local time.
  const started = new Date(state.started).toLocaleString("sv").slice(0, 16);
  const goal =
    oneLine(state.goal?.objective ?? state.said[0] ?? "", 50) +
    (withWorkspace ? `  (${state.workspace})` : "");
  return [state.id, status.padEnd(9), started, String(state.spent.steps).padStart(5), goal].join("  ");
}

function detailOf({ state, status, restarting }: Observed): string {
  const { ending, phase, pid } = state;
  const waiting = waitOf(state);
  if (ending) return ending.reason;
  if (restarting) return `Its process died during ${phase}, and is about to be restarted.`;
  if (status === "crashed") return `Its process died during ${phase}.`;
  if (waiting) return `until ${new Date(waiting.until).toLocaleString()}: ${waiting.reason}`;
  if (state.race) return `${state.attempts.length} attempts, as process ${pid}`;
  return `${phase}, as process ${pid}`;
}
