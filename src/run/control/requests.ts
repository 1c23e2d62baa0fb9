import * as z from "zod";
import { answerApproval, withdrawAnswer } from "../../phases/approvals/approvals.ts";
import { Answering, isPlainYes } from "../../schema/answering.ts";
import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import { openTestQuestion } from "../../schema/fold/test-changes.ts";
import type { Journal } from "../../store/journal.ts";
import { UsageError } from "../../util/errors.ts";
import type { RpcMethod } from "../../util/json-rpc.ts";
import { validate } from "../../util/validate.ts";

/** What a request acts on: a live run, or the journal of one that has no process. */
export interface Steered {
  journal: Journal;
  pause(reason: string, handover: boolean): void;
}

/** What any surface can ask of a run. Each is served whether or not the run has a process. */
export const REQUESTS = {
  say: request(z.object({ text: z.string() }), say),
  answer: request(Answering, ({ journal }, answering) => answerApproval(journal, answering)),
  withdraw: request(z.object({ id: z.string() }), ({ journal }, { id }) => withdrawAnswer(journal, id)),
  compact: request(z.object({}), ({ journal }) => journal.record({ type: "compaction.requested" })),
  pause: request(
    z.object({ reason: z.string(), handover: z.boolean().default(false) }),
    (run, { reason, handover }) => run.pause(reason, handover),
  ),
};

export type Method = keyof typeof REQUESTS;
export type Params<Name extends Method> = z.input<(typeof REQUESTS)[Name]["params"]>;

/** Serves a request that comes from this process, and so needs no socket. */
export function serveRequest<Name extends Method>(run: Steered, name: Name, params: Params<Name>): void {
  const method: RpcMethod<Steered> = REQUESTS[name];
  method.serve(validate(method.params, params), run);
}

function request<Schema extends z.ZodType>(
  params: Schema,
  serve: (run: Steered, params: z.output<Schema>) => void,
): RpcMethod<Steered, Schema, void> {
  return { params, serve: (given, run) => void serve(run, given) };
}

function say({ journal }: Steered, { text }: { text: string }): void {
  if (text.trim() === "") throw new UsageError('There is nothing to say. Try: untildone say "use tabs"');
  const question = openTestQuestion(journal.state);
  const { ending, after, left } = journal.state;
  // Words that come with a resume answer the ending before it.
  const lastEnding = ending?.outcome ?? (left && after);
  const isPutToUser = question?.status === "waiting" || lastEnding === "blocked";
  if (question && isPutToUser && isPlainYes(text))
    answerApproval(journal, { id: question.id, answer: "approved", scope: "once" });
  journal.record({ type: "message.added", thread: MAIN_THREAD, from: "user", text });
}
