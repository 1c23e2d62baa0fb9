import * as z from "zod";
import { answerApproval } from "../../phases/approvals/approvals.ts";
import { Answering } from "../../schema/answering.ts";
import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import { UsageError } from "../../util/errors.ts";
import { request, type Steered } from "./request.ts";

/** What any surface can ask of a run. Each is served whether or not the run has a process. */
const REQUESTS = {
  say: request(z.object({ text: z.string() }), say),
  answer: request(Answering, ({ journal }, answering) => answerApproval(journal, answering)),
  compact: request(z.object({}), ({ journal }) => journal.record({ type: "compaction.requested" })),
  pause: request(
    z.object({ reason: z.string(), handover: z.boolean().default(false) }),
    (run, { reason, handover }) => run.pause(reason, handover),
  ),
};

export type Method = keyof typeof REQUESTS;
export type Params<Name extends Method> = z.input<(typeof REQUESTS)[Name]["schema"]>;

export function serveRequest(run: Steered, method: string, params: unknown): void {
  if (!Object.hasOwn(REQUESTS, method))
    throw new UsageError(
      `The run's process does not know "${method}". Pause it, and resume it to upgrade it.`,
    );
  REQUESTS[method as Method].handle(run, params);
}

function say({ journal }: Steered, { text }: { text: string }): void {
  if (text.trim() === "") throw new UsageError('There is nothing to say. Try: untildone say "use tabs"');
  journal.record({ type: "message.added", thread: MAIN_THREAD, from: "user", text });
}
