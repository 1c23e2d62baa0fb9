import { planBrief } from "../agent/briefs.ts";
import { planFrom } from "../agent/plan-text.ts";
import { planNeedsRoom } from "../machine/turn.ts";
import type { TurnEnd } from "../schema/events/pursuit.ts";
import type { Recorder } from "../schema/fold/state.ts";
import { finalReply, threadOf } from "../schema/fold/threads.ts";
import { type LiveRun, turnOf } from "./context.ts";
import { askAboutBlocker, describeProtection } from "./test-changes/worker.ts";

/** Has the worker plan, and draft checks where the goal allows that. */
export async function plan(run: LiveRun): Promise<void> {
  const { journal, worker } = run;
  journal.record({ type: "phase.started", phase: "plan" });
  if (journal.state.stage !== "planning") {
    await describeProtection(run);
    journal.record({ type: "plan.started", brief: planBrief(journal.state) });
  }
  const end = await worker.plan(turnOf(run));
  if (end !== "crowded" || !planNeedsRoom(journal.state)) closePlan(journal, end);
  await askAboutBlocker(run);
}

/** A plan that the worker only wrote in its reply counts too. */
export function closePlan(recorder: Recorder, end: TurnEnd): void {
  const steps = planFrom(finalReply(threadOf(recorder.state)) ?? "");
  if (!recorder.state.planUpdated && steps.length > 0) recorder.record({ type: "plan.updated", steps });
  const isCutShort = (end === "budget" || end === "blocked") && !recorder.state.planUpdated;
  recorder.record({ type: "plan.finished", ...(isCutShort && { cut_short: true }) });
}
