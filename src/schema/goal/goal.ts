import * as z from "zod";
import { type GoalSettings, goalSettings } from "./spec.ts";

/** Seconds, dollars and counts. An absent limit does not apply. */
export const Budget = z
  .object({ time: z.number(), cost: z.number(), tokens: z.number(), steps: z.number(), rounds: z.number() })
  .partial();
export type Budget = z.infer<typeof Budget>;

export const DEFAULT_BUDGET: Budget = { time: 8 * 3600, steps: 2000 };
export const DEFAULT_CHECK_TIMEOUT = 30 * 60;

export const Metric = z.object({ at_most: z.number(), at_least: z.number() }).partial();
export type Metric = z.infer<typeof Metric>;

export const Check = z.object({
  name: z.string(),
  /** Null for a function that a program gave the library, which cannot be stored. */
  run: z.string().nullable(),
  timeout: z.number(),
  by: z.enum(["user", "project", "model"]),
  report: z.string().optional(),
  hidden: z.boolean().optional(),
  metric: Metric.optional(),
  /** The item of a checklist for which it was drafted. */
  item: z.number().optional(),
  /** Of a model's check that is not the worker's current draft: a finding, or a draft from before a follow-up. */
  drafted_in: z.enum(["review", "earlier request"]).optional(),
});
export type Check = z.infer<typeof Check>;

/** They were checked when they were given. Their own schemas read what people write (`5m`), not what is stored (300). */
const storedSettings = Object.fromEntries(
  Object.keys(goalSettings).map((key) => [key, z.unknown().optional()]),
) as unknown as { [Key in keyof GoalSettings]-?: z.ZodOptional<z.ZodType<GoalSettings[Key]>> };

/** A goal as a run stores it: complete, and in plain units. */
export const Goal = z.object({
  objective: z.string(),
  /** Where the objective came from. Only a goal file's checks are known to define it, so a file of mere prose counts as typed. */
  source: z.enum(["typed", "file"]),
  /** The goal file, if there was one. It is never read again. */
  file: z.string().optional(),
  /** The URL of the issue that the objective quotes. Strangers may have written it, so no rule reads it. */
  issue: z.string().optional(),
  /** The workspace held no program at the start. */
  new_project: z.literal(true).optional(),
  /** The unticked items, if the goal is a checklist. */
  items: z.array(z.string()),
  checks: z.array(Check),
  ...storedSettings,
  // These three are stored even when they are empty.
  protect: z.array(z.string()),
  allow_edit: z.array(z.string()),
  known_flaky: z.array(z.string()),
});
export type Goal = z.infer<typeof Goal>;

/** Who wrote the goal's checks. */
export function checksBy(goal: Goal | null): Check["by"][] {
  return [...new Set(goal?.checks.map(({ by }) => by))];
}

/** A goal file's checks are the whole definition of done, unless it is a list of work. */
export function mayDraft({ source, items }: Goal): boolean {
  return source === "typed" || items.length > 0;
}

export function withoutDrafted(goal: Goal): Goal {
  return { ...goal, checks: goal.checks.filter(({ by }) => by !== "model") };
}
