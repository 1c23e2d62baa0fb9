import { createHash } from "node:crypto";
import { type Answering, findQuestion } from "../../schema/answering.ts";
import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import type { Answer } from "../../schema/events/tool-use.ts";
import { type Question, withdrawable } from "../../schema/fold/approvals.ts";
import type { Recorder } from "../../schema/fold/state.ts";
import { UsageError } from "../../util/errors.ts";
import type { RunContext } from "../context.ts";

/** A terminal that is open does not show that somebody sits at it. */
const PATIENCE_MS = 10 * 60_000;
/** For each question after one that went unanswered, until somebody answers again. */
const SHORT_PATIENCE_MS = 20_000;

export interface Asking extends Pick<Question, "about" | "diff"> {
  /** One line that completes "It needs approval to …". */
  subject: string;
  /** All that the user needs to see in order to decide. */
  detail: string;
  /** What tells this question from others, where `detail` is only an excerpt. */
  exact?: string;
  /** What an approval for the run extends to. By default, this very question. */
  covers?: readonly string[];
  frees?: string[];
}

type Asker = Pick<RunContext, "journal" | "audience" | "working">;

/** Asks whoever is attached, unless the journal already holds the answer. Rejects if the run is stopped meanwhile. */
export async function askApproval(run: Asker, asking: Asking): Promise<Answer | "unattended"> {
  const { journal, audience, working } = run;
  const { subject, detail, frees, about, diff } = asking;
  const id = questionId(asking);
  const covers = asking.covers?.map((text) => hashOf(text, 32)) ?? [id];
  const { standing, questions, isAway } = journal.state;
  working.throwIfAborted();

  const earlier = questions.find((question) => question.id === id)?.status;
  if (earlier === "approved" || earlier === "denied") {
    journal.record({ type: "approval.used", id });
    return earlier;
  }
  if (standing[id] === "denied") return "denied";
  if (covers.every((key) => standing[key] === "approved")) return "approved";

  // On the record once, so that a model which insists does not notify the user each time.
  if (earlier === "open" && !audience.isPresent) return "unattended";

  const patience = !audience.isPresent ? 0 : isAway ? SHORT_PATIENCE_MS : PATIENCE_MS;
  const until = new Date(Date.now() + patience).toISOString();
  const coming = patience > 0 ? answerTo(run, id, patience) : undefined;
  journal.record({ type: "approval.requested", id, subject, detail, covers, until, frees, about, diff });
  const answer = await coming;
  if (answer) return answer;
  journal.record({ type: "approval.lapsed", id, waited: patience > 0 });
  working.throwIfAborted();
  return "unattended";
}

/** Records the user's answer, whether or not the run still waits for it, or has a process at all. */
export function answerApproval(recorder: Recorder, { id, answer, scope, note }: Answering): void {
  const question = findQuestion(recorder.state, id);
  recorder.record({
    type: "approval.answered",
    id: question.id,
    answer,
    scope,
    note,
    subject: question.subject,
  });
  const isLate = question.status === "open" && answer === "approved";
  const news = isLate
    ? `The user now lets you ${question.subject}\nMake that same call again if it is still needed.`
    : "";
  if (news && !question.frees)
    recorder.record({ type: "message.added", thread: MAIN_THREAD, from: "untildone", text: news });
  if (note) recorder.record({ type: "message.added", thread: MAIN_THREAD, from: "user", text: note });
}

/** Takes back an answer for the whole run, so that the next such call is asked about again. */
export function withdrawAnswer(recorder: Recorder, id: string): void {
  const question = withdrawable(recorder.state).find((question) => question.id === id);
  if (!question) throw new UsageError(`Run ${recorder.state.id} has no answer "${id}" to take back.`);
  const answer = question.status === "approved" ? "approved" : "denied";
  recorder.record({ type: "approval.withdrawn", id, answer, subject: question.subject });
}

export function questionId({ subject, detail, exact = detail }: Asking): string {
  return hashOf(JSON.stringify([subject, exact]), 12);
}

/** Undefined if the time runs out, everybody leaves, or the run is stopped. */
function answerTo(
  { journal, audience, working }: Asker,
  id: string,
  patience: number,
): Promise<Answer | undefined> {
  const signals = [audience.gone, working];
  return new Promise((resolve) => {
    const settle = (answer: Answer | undefined): void => {
      clearTimeout(timer);
      unsubscribe();
      for (const signal of signals) signal.removeEventListener("abort", giveUp);
      resolve(answer);
    };
    const giveUp = (): void => settle(undefined);
    const timer = setTimeout(giveUp, patience);
    const unsubscribe = journal.subscribe((event) => {
      if (event.type === "approval.answered" && event.id === id) settle(event.answer);
    });
    for (const signal of signals) signal.addEventListener("abort", giveUp);
  });
}

function hashOf(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}
