import { stringify } from "yaml";
import { checklistItems } from "../../schema/goal/checklist.ts";
import { type Budget, type Check, DEFAULT_CHECK_TIMEOUT, type Goal } from "../../schema/goal/goal.ts";
import type { GoalSource } from "../../schema/goal/source.ts";
import { goalSettingsOf } from "../../schema/goal/spec.ts";
import { formatDuration } from "../../util/format.ts";
import { amendGoal, composeGoal, type GoalOverrides } from "./compose.ts";

export interface GoalEdit {
  /** A file replaces the whole goal; an objective, only the words. */
  source?: GoalSource;
  overrides: GoalOverrides;
}

/** The goal as the user has edited it, without the model's drafts, and the limits that the edit names. */
export async function editGoal(
  here: string,
  goal: Goal,
  { source, overrides }: GoalEdit,
): Promise<{ goal: Goal; budget: Budget }> {
  const own = withoutDrafted(goal);
  if (!source || "objective" in source) {
    const objective = source?.objective ?? goal.objective;
    const reworded = source && ({ objective, items: checklistItems(objective), source: "typed" } as const);
    return { goal: amendGoal({ ...own, ...reworded }, overrides), budget: overrides.budget ?? {} };
  }
  const written = await composeGoal(here, source, overrides, "text" in source ? goal : undefined);
  const asBefore = (check: Check): Check => ({
    ...check,
    by: own.checks.find(({ run }) => run === check.run)?.by ?? check.by,
  });
  return { ...written, goal: { ...written.goal, checks: written.goal.checks.map(asBefore) } };
}

export function withoutDrafted(goal: Goal): Goal {
  return { ...goal, checks: goal.checks.filter(({ by }) => by !== "model") };
}

/** The goal as a goal file would give it. */
export function goalFileText(goal: Goal): string {
  const { objective, checks } = withoutDrafted(goal);
  const given = Object.entries(goalSettingsOf(goal)).filter(([, value]) => String(value) !== "");
  const matter = { checks: checks.map(specOf), ...Object.fromEntries(given) };
  return `---\n${stringify(matter, { lineWidth: 0 })}---\n${objective}\n`;
}

function specOf({ name, run, timeout, report, hidden, metric }: Check): object {
  return {
    name: name === run ? undefined : name,
    run,
    timeout: timeout === DEFAULT_CHECK_TIMEOUT ? undefined : formatDuration(timeout),
    report,
    hidden,
    metric,
  };
}
