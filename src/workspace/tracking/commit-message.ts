import type { RunState } from "../../schema/fold/state.ts";
import { oneLine } from "../../util/format.ts";

const SUBJECT_LENGTH = 72;

/** Says what a round reached, from the goal and the checks' results alone: none of it is the model's claim. */
export function commitMessage({ goal, baseline, latest, spent, item, items }: RunState): {
  subject: string;
  body: string;
} {
  const title = ((item ? items[item.index]?.text : goal?.objective) ?? "")
    .trim()
    .split("\n", 1)
    .join("")
    .replace(/^#+\s*|\.$/g, "");
  const step = latest?.passed ? "" : ` (round ${spent.rounds})`;
  const checks = (latest?.results ?? []).map(({ name, summary }) => {
    const before = baseline?.results.find((result) => result.name === name)?.summary ?? summary;
    return `- ${oneLine(name)}: ${oneLine(summary)}${before === summary ? "" : ` (at the start: ${oneLine(before)})`}`;
  });
  return {
    subject: oneLine(title.charAt(0).toUpperCase() + title.slice(1), SUBJECT_LENGTH - step.length) + step,
    body: [`The checks after round ${spent.rounds}:`, ...checks].join("\n"),
  };
}
