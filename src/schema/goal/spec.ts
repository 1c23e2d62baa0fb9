import * as z from "zod";
import { Count, Dollars, Duration } from "../../util/quantities.ts";
import { listOf } from "../../util/validate.ts";

const Text = z.string({ error: "expected text" }).trim().min(1, "expected text, not nothing");

// Two globs with a comma between them would match nothing, and so silently protect nothing.
const Glob = Text.refine(
  (glob) => !glob.includes(", ") || glob.includes("{"),
  "expected one glob. Give several as the items of a list, or repeat the flag",
);

// YAML reads the commands `true` and `false` as booleans.
const Command = z.preprocess(
  (value) => (typeof value === "boolean" ? String(value) : value),
  z.string({ error: "expected a command, such as npm test" }).trim().min(1, "expected a command"),
);

export const BudgetSpec = z
  .strictObject({ time: Duration, cost: Dollars, tokens: Count, steps: Count, rounds: Count })
  .partial();

const MetricSpec = z
  .strictObject({ at_most: z.number(), at_least: z.number() })
  .partial()
  .refine(
    ({ at_most, at_least }) => (at_most === undefined) !== (at_least === undefined),
    "expected one of at_most and at_least",
  );

export const CheckSpec = z.preprocess(
  (value) => (typeof value === "object" ? value : { run: value }),
  z.strictObject({
    run: Command,
    name: Text.optional(),
    timeout: Duration.optional(),
    report: Text.optional(),
    hidden: z.boolean().optional(),
    metric: MetricSpec.optional(),
  }),
);
export type CheckSpec = z.output<typeof CheckSpec>;

/** A goal as people write it: a goal file's front matter, or the same things as flags. */
export const GoalSpec = z
  .strictObject({
    checks: listOf(CheckSpec),
    setup: Command,
    protect: listOf(Glob),
    allow_edit: listOf(Glob),
    known_flaky: listOf(Text),
    budget: BudgetSpec,
  })
  .partial();
export type GoalSpec = z.output<typeof GoalSpec>;
