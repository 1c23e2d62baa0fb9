import type { RunState } from "../../schema/fold/state.ts";
import { oneLine } from "../../util/format.ts";
import { printable } from "../../util/printable.ts";
import { fitSubject } from "../commits/style.ts";

export const RUN_TRAILER = "Untildone-Run";

export interface CommitMessage {
  subject: string;
  body: string;
}

/** Says what a round reached, from the goal and the checks' results alone: none of it is the model's claim. */
export function commitMessage({ goal, baseline, latest, spent, item, items }: RunState): CommitMessage {
  const checks = (latest?.results ?? [])
    .filter(({ hidden }) => !hidden)
    .map(({ name, summary }) => {
      const before = baseline?.results.find((result) => result.name === name)?.summary ?? summary;
      return `- ${oneLine(name)}: ${oneLine(summary)}${before === summary ? "" : ` (at the start: ${oneLine(before)})`}`;
    });
  const request = (item ? items[item.index]?.text : goal?.objective) ?? "";
  return {
    subject: subjectFor(request, latest?.passed ? "" : ` (round ${spent.rounds})`),
    body: [`The checks after round ${spent.rounds}:`, ...checks].join("\n"),
  };
}

/** The first line of what was asked for. */
export function subjectFor(request: string, suffix = ""): string {
  const title = request
    .trim()
    .split("\n", 1)
    .join("")
    .replace(/^#+\s*|\.$/g, "");
  return fitSubject(title.charAt(0).toUpperCase() + title.slice(1), suffix);
}

export function messageFor({ id }: RunState, { subject, body }: CommitMessage): string {
  const parts = [oneLine(printable(subject)), printable(body).trim(), `${RUN_TRAILER}: ${id}\n`];
  return parts.filter(Boolean).join("\n\n");
}
