import { roundBrief } from "../agent/briefs.ts";
import type { TurnEnd } from "../schema/events/pursuit.ts";
import { spentLimits } from "../schema/fold/budget.ts";
import type { Recorder } from "../schema/fold/state.ts";
import { adoptTestCommand } from "./checking/draft.ts";
import { sealProtected } from "./checking/protect.ts";
import { type LiveRun, turnOf } from "./context.ts";
import { askAboutBlocker, describeProtection } from "./test-changes/worker.ts";

/** Has the worker do a round's work, or the rest of one that was interrupted. */
export async function act(run: LiveRun): Promise<"finished" | "spent"> {
  const { journal, worker } = run;
  journal.record({ type: "phase.started", phase: "act" });
  if (journal.state.stage !== "acting") {
    await describeProtection(run);
    // Another attempt may have begun the last round meanwhile.
    if (spentLimits(journal.state).includes("rounds")) return "spent";
    const round = journal.state.spent.rounds + 1;
    journal.record({ type: "round.started", round, brief: roundBrief(journal.state, round) });
  }
  await sealProtected(run);
  const end = await worker.act(turnOf(run));
  adoptTestCommand(run);
  await askAboutBlocker(run);
  return closeRound(journal, end);
}

export function closeRound(recorder: Recorder, end: TurnEnd): "finished" {
  recorder.record({ type: "act.finished", round: recorder.state.spent.rounds, end });
  return "finished";
}
