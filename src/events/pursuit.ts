import * as z from "zod";
import { event } from "./envelope.ts";

export const PlanStep = z.object({ text: z.string(), status: z.enum(["todo", "doing", "done", "blocked"]) });
export type PlanStep = z.infer<typeof PlanStep>;

export const CheckResult = z.object({
  name: z.string(),
  passed: z.boolean(),
  /** Null when the check was killed, or is a function. */
  exit_code: z.number().nullable(),
  seconds: z.number(),
  /** The result in a few words. */
  summary: z.string(),
  /** What the model is shown of a failure. */
  digest: z.string(),
});
export type CheckResult = z.infer<typeof CheckResult>;

/** Why a worker handed control back. */
export const TurnEnd = z.enum(["replied", "blocked", "budget", "step-limit", "crowded"]);
export type TurnEnd = z.infer<typeof TurnEnd>;

const verdict = { tree: z.string(), passed: z.boolean(), results: z.array(CheckResult) };
export type Verdict = z.infer<z.ZodObject<typeof verdict>>;

export const pursuitEvents = [
  event("baseline.finished", verdict),
  /** A `brief` is the message that opens the turn; it travels here so that a kill cannot part the two. */
  event("plan.started", { brief: z.string() }),
  event("plan.updated", { steps: z.array(PlanStep), notes: z.string().optional() }),
  event("plan.finished", {}),
  event("round.started", { round: z.number(), brief: z.string() }),
  event("blocker.reported", { reason: z.string() }),
  event("act.finished", { round: z.number(), end: TurnEnd }),
  event("verify.finished", { round: z.number(), ...verdict, idle: z.number() }),
] as const;
