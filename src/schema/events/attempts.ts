import * as z from "zod";
import { Wire } from "../settings/model.ts";
import { event } from "./envelope.ts";

/** The settings that say who works. Those of an attempt stand in place of the run's. */
export const WorkerSettings = z
  .object({
    agent: z.string(),
    model: z.string(),
    base_url: z.string(),
    wire: Wire,
    context_window: z.number(),
  })
  .partial();
export type WorkerSettings = z.infer<typeof WorkerSettings>;

/** `stopped` is for an attempt that was still at work when another was proven. */
export const AttemptOutcome = z.enum(["proven", "stopped", "exhausted", "blocked", "stalled", "failed"]);
export type AttemptOutcome = z.infer<typeof AttemptOutcome>;

/** Several attempts at once. Every event of one attempt has its number as `attempt`. */
export const attemptEvents = [
  /** They all begin from the snapshot `tree`. One with no `worker` has the run's. */
  event("attempts.started", {
    tree: z.string(),
    attempts: z.array(z.object({ worker: WorkerSettings.optional(), brief: z.string() })),
  }),
  /** Each process gives an attempt a new copy of its files. `start` is as in `start.surveyed`. */
  event("attempt.copied", { workspace: z.string(), start: z.string() }),
  event("attempt.ended", { outcome: AttemptOutcome, reason: z.string() }),
  /** The work of attempt `kept` is in the workspace, but for the lines of `conflicts` that the user changed too. */
  event("attempts.finished", { kept: z.number(), reference: z.string(), conflicts: z.array(z.string()) }),
] as const;
