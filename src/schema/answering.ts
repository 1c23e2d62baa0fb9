import * as z from "zod";
import { UsageError } from "../util/errors.ts";
import { oneLine } from "../util/format.ts";
import { Answer, Scope } from "./events/tool-use.ts";
import { awaited, type Question, unanswered } from "./fold/approvals.ts";
import type { RunState } from "./fold/state.ts";

export const Answering = z.object({
  id: z.string(),
  answer: Answer,
  scope: Scope,
  note: z.string().optional(),
});
export type Answering = z.infer<typeof Answering>;

const YES =
  /^(\W*(y|yes|yeah|yep|ok|okay|sure|please|thanks|go ahead|do it|approved?|allow(ed| it)|that'?s fine)\b)+[\s.!]*$/i;

/** Whether the user's words are a yes and nothing more. "Yes, but only the first" is not. */
export function isPlainYes(typed: string): boolean {
  return YES.test(typed) && !/^\W*(please|thanks)\W*$/i.test(typed);
}

/** The open question with this id or prefix; without one, that which the run waits on, or else the only one. */
export function findQuestion(state: RunState, prefix?: string): Question {
  const open = state.ending?.outcome === "done" ? [] : unanswered(state);
  if (open.length === 0) throw new UsageError(`Run ${state.id} has nothing to approve or deny.`);
  const matches = open.filter(({ id }) => id.startsWith(prefix ?? awaited(state)?.id ?? ""));
  const [match, other] = matches;
  if (match && !other) return match;
  const choices = open.map(({ id, subject }) => `\n  ${id}  ${oneLine(subject)}`).join("");
  const problem = match ? "has more than one open question" : `has no open question "${prefix}"`;
  throw new UsageError(`Run ${state.id} ${problem}. Add one of these ids:${choices}`);
}
