import { planBrief, roundBrief } from "../agent/briefs.ts";
import { planFrom } from "../agent/plan-text.ts";
import { planNeedsRoom } from "../machine/turn.ts";
import { finalReply, threadOf } from "../schema/fold/threads.ts";
import { sealProtected } from "./checking/protect.ts";
import type { LiveRun } from "./context.ts";
import { mayCompact } from "./hooks/around-run.ts";
import { turnOf, untilOutOfTime } from "./turn.ts";

export async function plan(run: LiveRun): Promise<void> {
  const { journal, worker } = run;
  journal.record({ type: "phase.started", phase: "plan" });
  if (journal.state.stage !== "planning")
    journal.record({ type: "plan.started", brief: planBrief(journal.state) });
  const end = await untilOutOfTime(run, () => worker.plan(turnOf(run)));
  if (end === "crowded" && planNeedsRoom(journal.state)) return;
  const steps = planFrom(finalReply(threadOf(journal.state)) ?? "");
  if (!journal.state.planUpdated && steps.length > 0) journal.record({ type: "plan.updated", steps });
  const isCutShort = (end === "budget" || end === "blocked") && !journal.state.planUpdated;
  journal.record({ type: "plan.finished", ...(isCutShort && { cut_short: true }) });
}

export async function act(run: LiveRun): Promise<void> {
  const { journal, worker } = run;
  journal.record({ type: "phase.started", phase: "act" });
  if (journal.state.stage !== "acting") {
    const round = journal.state.spent.rounds + 1;
    journal.record({ type: "round.started", round, brief: roundBrief(journal.state, round) });
  }
  await sealProtected(run);
  const end = await untilOutOfTime(run, () => worker.act(turnOf(run)));
  journal.record({ type: "act.finished", round: journal.state.spent.rounds, end });
}

export async function compact(run: LiveRun): Promise<void> {
  run.journal.record({ type: "phase.started", phase: "compact" });
  await untilOutOfTime(run, async () => (await mayCompact(run)) && run.worker.compact(turnOf(run)));
}
