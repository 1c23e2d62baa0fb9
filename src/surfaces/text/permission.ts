import { type Answering, isPlainYes } from "../../schema/answering.ts";
import type { RunEvent } from "../../schema/events/event.ts";
import type { Question } from "../../schema/fold/approvals.ts";
import { refusalsOf } from "../../schema/fold/approvals.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { formatDuration, oneLine } from "../../util/format.ts";
import { type Line, line } from "./line.ts";
import { spelledOut } from "./plain.ts";

/** An answer that comes sooner was typed before the question could be read. */
export const TYPED_AHEAD_MS = 250;
const MAX_LISTED = 5;

export function narratePermission(event: RunEvent): Line[] {
  if (event.type === "approval.answered") {
    const about = event.subject ? `: ${event.subject}` : "";
    return [line(`  you ${event.answer} it ${event.scope === "run" ? "for the run" : "once"}${about}`)];
  }
  if (event.type === "approval.withdrawn")
    return [line(`  you took back your ${event.answer === "approved" ? "yes" : "no"}: ${event.subject}`)];
  if (event.type === "tool.refused" && event.remedy)
    return [line(`    to allow it: ${event.remedy}`, "warning")];
  return [];
}

/**
 * A question as every surface puts it. Nothing is dropped, since an escape sequence could otherwise hide a part of
 * a command. `detail` is empty where the subject holds all of it.
 */
export function wordsOf({ subject, detail }: Question): { subject: string; detail: string } {
  return { subject: spelledOut(subject), detail: subject.endsWith(` ${detail}`) ? "" : spelledOut(detail) };
}

/** How long the run will still wait for an answer. */
export function countdownOf({ until }: Question, now = Date.now()): string {
  return `It goes on without an answer in ${formatDuration(Math.max(0, Math.ceil((Date.parse(until) - now) / 1000)))}.`;
}

export function questionLines(question: Question): Line[] {
  const { subject, detail } = wordsOf(question);
  return [
    line(`It needs approval to ${subject}`, "warning"),
    ...(detail === "" ? [] : [line(detail.replace(/^/gm, "  │ "))]),
  ];
}

/** `y`, `a`, `n` or `n REASON`. Undefined for other words. */
export function readAnswer(typed: string): Omit<Answering, "id"> | undefined {
  const text = typed.trim();
  if (isPlainYes(text)) return { answer: "approved", scope: "once" };
  if (/^a(lways)?$/i.test(text)) return { answer: "approved", scope: "run" };
  const no = /^no?(?:[\s,.:]+(.*))?$/i.exec(text);
  return no ? { answer: "denied", scope: "once", note: no[1] || undefined } : undefined;
}

/** The calls that were refused, and how each could be let through. */
export function refusalLines(state: RunState): Line[] {
  const { id, ending } = state;
  const refusals = refusalsOf(state, ending?.outcome === "done");
  const earlier =
    refusals.length > MAX_LISTED ? [line(`  The earlier ones: untildone log ${id}`, "quiet")] : [];
  const listed = refusals
    .slice(-MAX_LISTED)
    .flatMap(({ name, summary, reason, remedy, times, answer }) => [
      line(`  ${name} ${oneLine(summary)}${times > 1 ? ` (${times} times)` : ""}`),
      line(
        `    ${reason}${answer ? ` You have ${answer} it since.` : ""}${remedy ? ` To allow it: ${remedy}` : ""}`,
        "quiet",
      ),
    ]);
  return refusals.length > 0 ? [line("Refused", "warning"), ...listed, ...earlier] : [];
}
