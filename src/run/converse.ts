import { notices } from "../agent/notices.ts";
import { tell } from "../agent/tell.ts";
import { conversationMachine } from "../machine/conversation.ts";
import { loopIn } from "../machine/loops.ts";
import { actorsOf, runToEnd } from "../machine/phase.ts";
import type { End } from "../machine/run.ts";
import { compact } from "../phases/compact.ts";
import { type LiveRun, turnOf } from "../phases/context.ts";
import { isSentBack } from "../phases/hooks/around-done.ts";
import { outOfTime } from "../phases/out-of-time.ts";
import { wait } from "../phases/wait.ts";
import type { TurnEnd } from "../schema/events/pursuit.ts";

/** Runs one turn of a conversation. */
export async function converse(run: LiveRun): Promise<End> {
  const actors = actorsOf({
    act: () => act(run),
    hooks: async () => ((await isSentBack(run)) ? "objected" : "accepted"),
    compact: () => compact(run),
    wait: () => wait(run),
    outOfTime: () => outOfTime(run),
  });
  return { outcome: await runToEnd(conversationMachine.provide({ actors }), run.journal) };
}

async function act(run: LiveRun): Promise<TurnEnd> {
  const { journal, worker } = run;
  journal.record({ type: "phase.started", phase: "act" });
  const end = await worker.act(turnOf(run));
  // The model reads this if the user goes on with the conversation.
  if (end === "looping") tell(journal, notices.looping(loopIn(journal.state.actions) ?? ""));
  return end;
}
