import * as z from "zod";
import { event } from "./envelope.ts";
import { Verdict } from "./verification.ts";

export const PlanStep = z.object({
  text: z.string(),
  status: z.enum(["todo", "doing", "done", "blocked"]),
  /** What a blocked step needs from the user. */
  question: z.string().optional(),
});
export type PlanStep = z.infer<typeof PlanStep>;

/** Why a worker handed control back. */
export const TurnEnd = z.enum(["replied", "blocked", "budget", "step-limit", "crowded", "looping"]);
export type TurnEnd = z.infer<typeof TurnEnd>;

/** Whether we ended the turn for want of steps or room, while the worker was still at work. */
export function wasCutShort(end: TurnEnd | null): boolean {
  return end === "step-limit" || end === "crowded";
}

/** What is done about a lack of progress. After `roll-back`, they are in the order in which they are tried. */
export const Remedy = z.enum(["roll-back", "nudge", "replan", "restart", "escalate", "give-up"]);
export type Remedy = z.infer<typeof Remedy>;

/** What a round came to. The rules are in machine/progress.ts. */
export const Judgement = z.object({
  /** Against the best so far. A `climbing` round is below it, but the highest since the fall. */
  trend: z.enum(["better", "same", "climbing", "worse"]),
  /** Whether this round's tree is now the best. */
  kept: z.boolean(),
  remedy: Remedy.nullable(),
  /** Rounds in a row below the best. */
  worse: z.number(),
  /** How far the run has stalled. Each whole number that this reaches calls for the next remedy. */
  stall: z.number(),
});
export type Judgement = z.infer<typeof Judgement>;

export const ItemStatus = z.enum(["todo", "doing", "proven", "unverified", "parked"]);
export type ItemStatus = z.infer<typeof ItemStatus>;

export const pursuitEvents = [
  /** A `brief` is the message that opens the turn; it travels here so that a kill cannot part the two. */
  event("plan.started", { brief: z.string() }),
  event("plan.updated", { steps: z.array(PlanStep), notes: z.string().optional() }),
  /** A plan that was `cut_short`, by the budget or a question, is asked for again. */
  event("plan.finished", { cut_short: z.literal(true).optional() }),
  /** The objective is to be met in these parts, each of which is then an item. */
  event("milestones.planned", { milestones: z.array(z.string()) }),
  /** Only version 1 wrote this. */
  event("plan.requested", {}),
  /** Something to tell the model in its next brief. */
  event("notice.queued", { text: z.string() }),
  event("round.started", { round: z.number(), brief: z.string() }),
  event("blocker.reported", { reason: z.string() }),
  event("act.finished", { round: z.number(), end: TurnEnd }),
  /** `ran` is false if nothing could have changed, so that the last results stand. */
  event("verify.finished", {
    round: z.number(),
    ...Verdict.shape,
    ran: z.boolean(),
    judgement: Judgement,
    /** What a round that led nowhere did, in a line. */
    dead_end: z.string().optional(),
  }),
  /** Back at round `to`. `from` is the snapshot of what was given up. */
  event("rollback.finished", {
    to: z.number(),
    from: z.string(),
    tree: z.string(),
    reason: z.string(),
    /** In words: the files that it changed, and those that differ from that round's because of changes that stay. */
    undone: z.string().optional(),
    kept: z.string().optional(),
  }),
  event("context.cleared", {}),
  event("item.started", { item: z.number(), tree: z.string() }),
  event("item.finished", {
    item: z.number(),
    status: ItemStatus,
    question: z.string().optional(),
    /** If the question is the model's, its own words. */
    model_said: z.string().optional(),
    reference: z.string(),
  }),
] as const;
