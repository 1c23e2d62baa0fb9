import * as client from "../../../client/index.ts";
import { findQuestion } from "../../../schema/answering.ts";
import type { Answer } from "../../../schema/events/tool-use.ts";
import { line } from "../../text/line.ts";
import { field } from "../../text/summary.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

type Answering = Invocation<{ run?: string; always?: boolean; reason?: string }>;

export const approve = (invocation: Answering): Promise<void> => answerWith("approved", invocation);
export const deny = (invocation: Answering): Promise<void> => answerWith("denied", invocation);

async function answerWith(answer: Answer, { here, args: [typed], flags }: Answering): Promise<void> {
  // Every other command takes a run here, so that is understood too.
  const namesRun = !flags.run && typed !== undefined && typed.length >= 4 && client.isRunPrefix(typed);
  const run = client.find(here, namesRun ? typed : flags.run);
  const { state, status } = client.status(run);
  const { id, subject } = findQuestion(state, namesRun ? undefined : typed);
  const scope = flags.always ? "run" : "once";
  await client.send(run, "answer", { id, answer, scope, note: flags.reason });

  if (flags.json) return printJson({ run, question: id, subject, answer, scope });
  const isLive = status === "running" || status === "waiting";
  const next = (status !== "blocked" && state.ending?.next) || `untildone resume ${run}`;
  print([
    line(
      `${answer === "approved" ? "Approved" : "Denied"} ${flags.always ? "for the run" : "once"}: ${subject}`,
    ),
    ...(isLive ? [] : [field("Next", next, "strong")]),
  ]);
}
