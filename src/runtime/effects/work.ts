import { planBrief, planFrom, roundBrief } from "../../agent/briefs.ts";
import { finalReply, threadOf } from "../../events/fold/threads.ts";
import type { LiveRun } from "../run.ts";
import { turnOf, untilOutOfTime } from "./turn.ts";

export async function plan(run: LiveRun): Promise<void> {
  const { journal, worker } = run;
  journal.record({ type: "phase.started", phase: "plan" });
  if (journal.state.stage !== "planning")
    journal.record({ type: "plan.started", brief: planBrief(journal.state) });
  const before = journal.state.plan;
  await untilOutOfTime(run, () => worker.plan(turnOf(run)));
  const steps = planFrom(finalReply(threadOf(journal.state)) ?? "");
  if (journal.state.plan === before && steps.length > 0) journal.record({ type: "plan.updated", steps });
  journal.record({ type: "plan.finished" });
}

export async function act(run: LiveRun): Promise<void> {
  const { journal, worker } = run;
  journal.record({ type: "phase.started", phase: "act" });
  if (journal.state.stage !== "acting") {
    const round = journal.state.spent.rounds + 1;
    journal.record({ type: "round.started", round, brief: roundBrief(journal.state, round) });
  }
  const end = await untilOutOfTime(run, () => worker.act(turnOf(run)));
  journal.record({ type: "act.finished", round: journal.state.spent.rounds, end });
}

export async function compact(run: LiveRun): Promise<void> {
  run.journal.record({ type: "phase.started", phase: "compact" });
  await untilOutOfTime(run, () => run.worker.compact(turnOf(run)));
}
