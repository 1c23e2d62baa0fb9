import * as z from "zod";
import { Outcome, Phase, Spent } from "../../schema/events/lifecycle.ts";
import { PlanStep } from "../../schema/events/pursuit.ts";
import { CheckResult } from "../../schema/events/verification.ts";
import { Budget } from "../../schema/goal/goal.ts";
import { type Observed, statusReport } from "../../schema/status.ts";
import { approvalsOf } from "../view/panel.ts";

/** What `status --json` prints, and what a program needs in order to subscribe and to answer. */
export const RunStatus = z.looseObject({
  run: z.string(),
  status: z.enum([...Outcome.options, "running", "waiting", "crashed"]),
  seq: z.number().describe("of the newest event"),
  kind: z.enum(["goal", "conversation"]),
  workspace: z.string(),
  objective: z.string().optional(),
  started: z.string(),
  updated: z.string(),
  pid: z.number().optional(),
  phase: Phase.optional(),
  waiting: z.object({ until: z.string(), reason: z.string() }).nullish(),
  reason: z.string().optional(),
  next: z.string().optional(),
  undone: z.literal(true).optional().describe("the files have been restored to the start"),
  checks: z.array(CheckResult.omit({ digest: true })),
  plan: z.array(PlanStep),
  approvals: z.array(z.object({ id: z.string(), subject: z.string(), detail: z.string() })),
  budget: Budget,
  spent: Spent,
});
export type RunStatus = z.infer<typeof RunStatus>;

export function statusFor(observed: Observed): RunStatus {
  const { state: run } = observed;
  return RunStatus.parse({ ...statusReport(observed), seq: run.seq, approvals: approvalsOf({ run }) });
}
