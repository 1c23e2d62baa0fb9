import * as z from "zod";
import { Check } from "../goal/goal.ts";
import { event } from "./envelope.ts";

export const REVIEW_THREAD = "review";

/** What one review is for. It may be for several of these at once. */
export const Agenda = z.object({
  /** Whether it judges the work against the objective, and so may add findings. */
  seeks_findings: z.boolean(),
  /** The protected paths whose change it may allow. */
  rules_on: z.array(z.string()),
  /** The names of the findings that the worker disputes. */
  disputed: z.array(z.string()),
});
export type Agenda = z.infer<typeof Agenda>;

/** One thing that the user asked for, and the check that the reviewer says shows it. */
export const Requirement = z.object({
  text: z.string(),
  check: z.string().optional(),
  test: z.string().optional(),
});
export type Requirement = z.infer<typeof Requirement>;

export const ReviewEnd = z.enum(["replied", "step-limit"]);
export type ReviewEnd = z.infer<typeof ReviewEnd>;

export const reviewEvents = [
  /** The review's conversation is the thread `review`, which each review begins empty. */
  event("review.started", { tree: z.string(), ...Agenda.shape }),
  /** `reference` is the tree that holds their files, as in `checks.drafted`. */
  event("findings.added", {
    checks: z.array(Check),
    files: z.array(z.string()),
    reason: z.string().optional(),
    reference: z.string(),
    /** The names of earlier findings that fail again, with the files as they now are. */
    again: z.array(z.string()).optional(),
    /** The attempt against whose work they were found, if that was another. */
    from_attempt: z.number().optional(),
  }),
  /** `files` are those that no other finding uses, and have been removed. */
  event("finding.withdrawn", {
    name: z.string(),
    by: z.enum(["review", "user"]),
    reason: z.string(),
    files: z.array(z.string()),
    reference: z.string(),
  }),
  event("requirements.listed", { requirements: z.array(Requirement) }),
  /** `found` and `upheld` are names of findings. `note` is the reviewer's last reply, which holds nothing up. */
  event("review.finished", {
    ...Agenda.shape,
    end: ReviewEnd,
    found: z.array(z.string()),
    upheld: z.array(z.string()),
    note: z.string().optional(),
  }),
] as const;
