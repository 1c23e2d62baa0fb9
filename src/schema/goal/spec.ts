import * as z from "zod";
import { Count, Dollars, Duration } from "../../util/quantities.ts";
import { listOf } from "../../util/validate.ts";
import { setting } from "../setting.ts";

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
    run: Command.describe("the command"),
    name: Text.optional().describe("what to call it; by default, its command"),
    timeout: Duration.optional().describe("how long it may take; by default, 30m"),
    report: Text.optional().describe(
      "a JUnit XML file, folder or glob that it writes, for a runner that we cannot read",
    ),
    hidden: z.boolean().optional().describe("the model learns only its name, and whether it passed"),
    metric: MetricSpec.optional().describe(
      "`{ at_most: N }` or `{ at_least: N }`: the target for the last number that it prints",
    ),
  }),
);
export type CheckSpec = z.output<typeof CheckSpec>;

const Service = z.strictObject({
  name: Text.regex(/^[\w-]+$/, "expected a name of letters, digits, - and _").describe(
    "letters, digits, `-` and `_`",
  ),
  run: Command.describe("starts it. It may stay in the foreground, or start a daemon and exit with 0"),
  ready: Command.optional().describe(
    "succeeds only while the service answers. Without it, the service gets two seconds",
  ),
  timeout: Duration.optional().describe("how long to wait for `ready`; by default, 2m"),
});
export type Service = z.output<typeof Service>;

const Services = listOf(Service).refine(
  (services) => new Set(services.map(({ name }) => name)).size === services.length,
  "expected each service to have a name of its own",
);

/** A goal's keys besides its checks and budget. Given again, a list adds to the goal's, and any other value replaces it. */
export const goalSettings = {
  setup: setting(Command, { help: "a command that prepares a fresh copy or a worktree" }),
  services: setting(Services, {
    help: "servers that the checks need, each with `name`, `run` and `ready`",
    see: "reference/goals.md#services",
  }),
  protect: setting(listOf(Glob), {
    help: "globs of more files to protect",
    see: "reference/protection.md",
    flag: { group: "Checks", value: "<glob>" },
  }),
  allow_edit: setting(listOf(Glob), {
    help: "globs of protected files that the model may change",
    flag: { group: "Checks", value: "<glob>" },
  }),
  known_flaky: setting(listOf(Text), {
    help: "flaky tests, by part of their name, that need to pass only once",
  }),
  known_failing: setting(listOf(Text), {
    help: "tests, by part of their name, that fail at the start and may keep failing",
    see: "fix-tests.md#tests-that-cannot-pass",
    flag: { group: "Checks", value: "<text>" },
  }),
};
export type GoalSettings = z.output<z.ZodObject<typeof goalSettings>>;

/** A goal as people write it: a goal file's front matter, or the same things as flags. */
export const GoalSpec = z.strictObject({
  checks: listOf(CheckSpec).optional(),
  ...goalSettings,
  budget: BudgetSpec.optional(),
});
export type GoalSpec = z.output<typeof GoalSpec>;

/** The goal settings that `values` gives, and nothing else of it. */
export function goalSettingsOf(values: GoalSettings): GoalSettings {
  const entries = Object.keys(goalSettings).map((key) => [key, Reflect.get(values, key)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
