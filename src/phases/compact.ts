import { isCrowded } from "../agent/context/size.ts";
import { spentBudget } from "../schema/fold/budget.ts";
import { type LiveRun, turnOf } from "./context.ts";
import { mayCompact } from "./hooks/around-run.ts";

export async function compactIfCrowded(run: LiveRun): Promise<void> {
  const { state } = run.journal;
  if (isCrowded(state) && !spentBudget(state)) await compact(run);
}

/** Makes room in the worker's context. */
export async function compact(run: LiveRun): Promise<"compacted"> {
  run.journal.record({ type: "phase.started", phase: "compact" });
  if (await mayCompact(run)) await run.worker.compact(turnOf(run));
  return "compacted";
}
