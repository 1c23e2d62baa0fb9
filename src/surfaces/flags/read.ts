import * as z from "zod";
import { BudgetSpec, GoalSpec, goalSettings } from "../../schema/goal/spec.ts";
import type { GoalOverrides } from "../../schema/request.ts";
import { flagName } from "../../schema/setting.ts";
import { Settings } from "../../schema/settings/schema.ts";
import { camel } from "../../util/format.ts";
import { Duration } from "../../util/quantities.ts";
import { validate } from "../../util/validate.ts";

const GoalFlags = z.object({
  verify: GoalSpec.shape.checks,
  check_timeout: Duration.optional(),
  ...goalSettings,
});

/** The flags of a run, checked by the same schemas as the files that can say the same things. */
export function readFlags(flags: Record<string, unknown>): { settings: Settings; overrides: GoalOverrides } {
  const read = <Schema extends z.ZodObject>(schema: Schema, prefix = ""): z.output<Schema> => {
    const given = Object.keys(schema.shape)
      .map((key) => [key, flags[camel(prefix + key)]])
      .filter(([, value]) => value !== undefined);
    return validate(schema, Object.fromEntries(given), ([key]) => flagName(prefix + String(key)));
  };
  const { verify: checks, ...rest } = read(GoalFlags);
  return { settings: read(Settings), overrides: { ...rest, checks, budget: read(BudgetSpec, "max_") } };
}
