import { settleOpenCalls } from "../tools/interrupted.ts";
import { closeRound } from "./act.ts";
import type { RunContext } from "./context.ts";
import { closePlan } from "./plan.ts";
import { workbenchOf } from "./workbench.ts";

/** Closes whatever the time budget cut short. `finished` is a round, which has yet to be verified. */
export async function outOfTime(run: RunContext): Promise<"finished" | "spent"> {
  const { journal } = run;
  settleOpenCalls(workbenchOf(run));
  const { waiting, stage } = journal.state;
  if (waiting) journal.record({ type: "wait.finished" });
  if (stage === "planning") closePlan(journal, "budget");
  return stage === "acting" ? closeRound(journal, "budget") : "spent";
}
