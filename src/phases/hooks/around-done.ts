import { tell } from "../../agent/tell.ts";
import type { Occasion } from "../../extensions/hooks/hook.ts";
import type { Verdict } from "../../schema/events/verification.ts";
import { taskOf } from "../../schema/fold/tasks.ts";
import { finalReply, threadOf } from "../../schema/fold/threads.ts";
import { warnOf } from "../../store/warn.ts";
import type { RunContext } from "../context.ts";
import { noteOf } from "./around-calls.ts";

/** A conversation has no rule for stalls to end it if a hook is never content. */
const MAX_SENT_BACK = 8;

/** Shows the hooks what the checks said. The hidden ones are left out, since a hook's message goes to the model. */
export async function runResultHooks(run: RunContext, { passed, tree, results }: Verdict): Promise<boolean> {
  const shown = results
    .filter(({ hidden }) => !hidden)
    .map(({ name, passed, summary }) => ({ name, passed, summary }));
  const fields = { round: run.journal.state.spent.rounds, passed, tree, results: shown };
  return isHeldBy(run, { event: "PostVerify", fields });
}

/** It comes before the proof, so that what a hook changes is proven too, and a hook that is content proves nothing. */
export async function isHeldBack(run: RunContext): Promise<boolean> {
  const { latest, hooksSawResults, item } = run.journal.state;
  if (latest && !hooksSawResults && (await runResultHooks(run, latest))) return true;
  return !item && isHeldBy(run, stopping(run));
}

/** Whether a conversation's reply will not do, and the model has been told why. */
export async function isSentBack(run: RunContext): Promise<boolean> {
  const { journal, hooks, pausing } = run;
  const { objection } = await hooks.fire(stopping(run), pausing);
  if (objection === undefined) return false;
  if (journal.state.sentBack >= MAX_SENT_BACK) {
    warnOf(journal)(
      `A Stop hook has sent the model back ${MAX_SENT_BACK} times, and still objects: ${objection}`,
    );
    return false;
  }
  journal.record({ type: "done.held", event: "Stop", reason: objection });
  tell(journal, notYet(objection));
  return true;
}

/** Why a subagent's answer will not do, if it will not. */
export async function objectionToAnswer(
  { hooks, journal }: RunContext,
  thread: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const fields = {
    agent_id: thread,
    stop_hook_active: taskOf(journal.state, thread).told.includes("hook-objection"),
    last_assistant_message: finalReply(threadOf(journal.state, thread)),
  };
  const { objection } = await hooks.fire(
    { event: "SubagentStop", names: ["task", "general-purpose"], fields },
    signal,
  );
  return objection && notYet(objection);
}

/** A spent time budget does not stop these hooks, since it does not stop the proof. */
async function isHeldBy({ hooks, journal, pausing }: RunContext, occasion: Occasion): Promise<boolean> {
  const { objection, context } = await hooks.fire(occasion, pausing);
  const note = noteOf(context);
  if (note) tell(journal, note);
  if (objection === undefined) return false;
  tell(journal, notYet(objection));
  journal.record({ type: "done.held", event: occasion.event, reason: objection });
  return true;
}

function stopping({ journal: { state } }: RunContext): Occasion {
  const fields = {
    stop_hook_active: state.sentBack > 0,
    last_assistant_message: finalReply(threadOf(state)) ?? "",
  };
  return { event: "Stop", fields };
}

function notYet(objection: string): string {
  return `The work is not done while a hook of the user's objects:\n${objection}`;
}
