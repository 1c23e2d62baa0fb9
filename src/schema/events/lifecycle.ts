import * as z from "zod";
import { Budget, Goal } from "../goal/goal.ts";
import type { Settings } from "../settings/schema.ts";
import { event } from "./envelope.ts";
import { Worktree } from "./snapshots.ts";

export const Outcome = z.enum(["done", "replied", "failed", "exhausted", "blocked", "stalled", "paused"]);
export type Outcome = z.infer<typeof Outcome>;

export const Phase = z.enum(["prepare", "plan", "act", "verify", "review", "prove", "compact", "rollback"]);
export type Phase = z.infer<typeof Phase>;

export const Spent = z.object({
  steps: z.number(),
  rounds: z.number(),
  tokens: z.number(),
  /** Of `tokens`, those in prompts; of those, the ones served from the provider's cache; and their share. */
  input_tokens: z.number(),
  cached_tokens: z.number(),
  cached_share: z.number(),
  /** Whether some of the tokens, and so of the cost, are our estimate. */
  estimated: z.boolean(),
  /** Null while the price is unknown. */
  cost: z.number().nullable(),
  seconds: z.number(),
});
export type Spent = z.infer<typeof Spent>;

/** Checked when they were given. Their own schema reads what people type, such as `90s`, and not the 90 that we store. */
export const StoredSettings = z.record(z.string(), z.unknown()) as z.ZodType<Settings>;

/** What a process works under. A resume states them anew, so that every change is on the record. */
const terms = {
  pid: z.number(),
  /** The process is detached, and is restarted if it dies. */
  supervised: z.boolean().optional(),
  goal: Goal.nullable(),
  budget: Budget,
  settings: StoredSettings,
};

export const lifecycleEvents = [
  event("run.started", {
    ...terms,
    kind: z.enum(["goal", "conversation"]),
    workspace: z.string(),
    worktree: Worktree.optional(),
  }),
  event("run.resumed", { ...terms, after: z.enum([...Outcome.options, "crashed"]) }),
  event("run.ended", {
    outcome: Outcome,
    reason: z.string(),
    spent: Spent,
    /** Who wrote the checks: any of user, project and model. */
    checks_by: z.array(z.string()),
    /** The one command to type next. */
    next: z.string(),
    /** The flags of `next`, if it is a resume that needs some. */
    resume_flags: z.string().optional(),
    /** What a hidden check that cannot start printed. It is kept out of `reason`, which others get to see. */
    hidden_output: z.string().optional(),
    /** The process did not get to take its last snapshot, so a resume treats this as a crash. */
    abrupt: z.boolean().optional(),
    /** A pause after which another process goes on at once, with new terms or an edited goal. */
    handover: z.literal(true).optional(),
  }),
  event("run.waiting", { until: z.string(), reason: z.string() }),
  event("wait.finished", {}),
  event("run.warned", { message: z.string() }),
  /** Keeps `elapsed` current through a long command, so that a kill does not give the time back. */
  event("run.ticked", {}),
  event("phase.started", { phase: Phase }),
] as const;
