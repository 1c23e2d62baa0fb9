import type { CheckResult } from "../../schema/events/verification.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { reviewRecordOf } from "../../schema/review-record.ts";
import type { Status } from "../../schema/status.ts";
import { nextAfterEnding, testChangeAdvice, testChangeLines } from "../../schema/test-change-wording.ts";
import { spentText } from "../../schema/wording.ts";
import { formatDuration, oneLine, someOf } from "../../util/format.ts";
import { attemptLines } from "./attempts.ts";
import { type Line, line, type Tone } from "./line.ts";
import { refusalLines } from "./permission.ts";
import { requirementLines } from "./review.ts";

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
  return results.map(({ name, passed, summary, seconds, hidden }) =>
    hidden === "waiting"
      ? line(`  - ${name}: ${summary}`, "quiet")
      : line(
          `  ${passed ? "✓" : "✗"} ${name}: ${summary} (${formatDuration(seconds)})`,
          passed ? "good" : "bad",
        ),
  );
}

/** What every ending says: the reason, what passes and what does not, what was spent, and what to type. */
export function endingLines(state: RunState, next = nextSteps(state)): Line[] {
  const { ending, latest, spent, proof, progress, flaky } = state;
  if (!ending) return [];
  const review = reviewRecordOf(state);
  const paths = progress.refusedChanges.paths.filter(
    (path) => !state.putBack.some((one) => one.path === path),
  );
  const notes = proof?.caveats ?? [
    ...(paths.length > 0 ? [`The model tried to change protected files: ${someOf(paths)}`] : []),
    ...(flaky.length > 0 ? [`Flaky: ${someOf(flaky)}`] : []),
  ];
  return [
    line(`${ending.outcome}: ${ending.reason}`, TONES[ending.outcome]),
    ...requirementLines(review.requirements),
    ...resultLines(latest?.results ?? []),
    ...attemptLines(state),
    ...testChangeLines(state).map((text) => field("Tests", text, "warning")),
    ...[...notes, ...testChangeAdvice(state)].map((note) => field("Note", note, "warning")),
    ...review.notes.slice(-1).map((note) => field("Review", oneLine(note, 400))),
    ...refusalLines(state),
    ...state.savedLessons.map((lesson) => field("Lesson", lesson, "quiet")),
    ...(proof?.receipt ? [field("Receipt", proof.receipt)] : []),
    field("Spent", spentText(spent)),
    ...next,
  ];
}

function nextSteps(state: RunState): Line[] {
  const { id, ending, startTree, tree, branch, commits } = state;
  const hasWork = ending?.outcome === "done" && tree !== startTree;
  const isUncommitted = hasWork && branch !== null && tree !== commits.tree;
  return [
    ...(hasWork ? [field("Files", `untildone diff ${id} --stat`)] : []),
    ...(isUncommitted ? [field("Commit", `untildone commit ${id}`)] : []),
    field("Next", nextAfterEnding(state) ?? "", "strong"),
  ];
}
