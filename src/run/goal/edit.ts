import { checklistItems } from "../../schema/goal/checklist.ts";
import { type Budget, type Check, type Goal, withoutDrafted } from "../../schema/goal/goal.ts";
import type { GoalEdit } from "../../schema/request.ts";
import { amendGoal, composeGoal } from "./compose.ts";

/** The goal as the user has edited it, without the model's drafts, and the limits that the edit names. */
export async function editGoal(
  here: string,
  goal: Goal,
  { source, overrides }: GoalEdit,
): Promise<{ goal: Goal; budget: Budget }> {
  const own = withoutDrafted(goal);
  if (!source || "objective" in source) {
    const objective = source?.objective ?? goal.objective;
    const reworded =
      source && ({ objective, items: goal.issue ? [] : checklistItems(objective), source: "typed" } as const);
    return { goal: amendGoal({ ...own, ...reworded }, overrides), budget: overrides.budget ?? {} };
  }
  const written = await composeGoal(here, source, overrides, "text" in source ? goal : undefined);
  const asBefore = (check: Check): Check => ({
    ...check,
    by: own.checks.find(({ run }) => run === check.run)?.by ?? check.by,
  });
  return { ...written, goal: { ...written.goal, checks: written.goal.checks.map(asBefore) } };
}
