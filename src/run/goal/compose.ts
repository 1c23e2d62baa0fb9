import { resolve } from "node:path";
import { type CommandKind, detectCommands } from "../../checks/detect.ts";
import { isNewProject } from "../../checks/new-project.ts";
import { checklistItems } from "../../schema/goal/checklist.ts";
import { completeChecks } from "../../schema/goal/given-checks.ts";
import { type Budget, type Goal, mayDraft } from "../../schema/goal/goal.ts";
import type { GoalFile } from "../../schema/goal/goal-file.ts";
import type { GoalSource } from "../../schema/goal/source.ts";
import { goalSettingsOf } from "../../schema/goal/spec.ts";
import type { GoalOverrides } from "../../schema/request.ts";
import { layered, withoutUndefined } from "../../schema/settings/layers.ts";
import { UsageError } from "../../util/errors.ts";
import { refusePlantedLink } from "../../util/planted-link.ts";
import { DETECTED_FOR, findReadyGoal } from "./ready.ts";

export async function composeGoal(
  workspace: string,
  source: GoalSource,
  overrides: GoalOverrides,
  edited?: Goal,
): Promise<{ goal: Goal; budget: Budget }> {
  const { detect, issue, ...given } = await read(workspace, source);
  const { objective, spec } = given;
  const origin = edited ?? { ...originOf(workspace, source, given), issue };
  const written: Goal = {
    objective,
    source: origin.source,
    file: origin.file,
    new_project: origin.new_project,
    issue: origin.issue,
    items: origin.issue ? [] : checklistItems(objective),
    checks: completeChecks(spec.checks ?? [], "user"),
    protect: [],
    allow_edit: [],
    known_flaky: [],
    ...goalSettingsOf(spec),
  };
  const hasChecks = written.checks.length > 0 || Boolean(overrides.checks?.length);
  const detected = hasChecks ? [] : detectCommands(workspace, detect).map((run) => ({ run }));
  const goal = amendGoal(
    detected.length > 0 ? { ...written, checks: completeChecks(detected, "project") } : written,
    overrides,
  );
  if (goal.checks.length === 0 && !mayDraft(goal)) {
    throw new UsageError(
      `Found no command for this project's ${detect}. Give the one that proves the goal: --verify "COMMAND"`,
    );
  }
  return { goal, budget: { ...spec.budget, ...withoutUndefined(overrides.budget ?? {}) } };
}

/** New checks replace those that the user or the project gave; patterns add to those there. */
export function amendGoal(goal: Goal, overrides: GoalOverrides): Goal {
  const { checks: given = [], check_timeout } = overrides;
  const drafted = goal.checks.filter(({ by }) => by === "model");
  const checks = given.length > 0 ? [...completeChecks(given, "user", drafted), ...drafted] : goal.checks;
  return {
    ...goal,
    ...layered(goalSettingsOf(goal), goalSettingsOf(overrides)),
    checks: checks.map((check) => ({ ...check, timeout: check_timeout ?? check.timeout })),
  };
}

function originOf(
  workspace: string,
  source: GoalSource,
  { spec, isProse }: GoalFile,
): Pick<Goal, "source" | "file" | "new_project"> {
  if ("ready" in source) return { source: "file" };
  const isNew = isNewProject(workspace);
  const isOnlyWords =
    "objective" in source || "issue" in source || isProse || (isNew && !spec.checks?.length);
  return {
    source: isOnlyWords ? "typed" : "file",
    file: "file" in source ? resolve(workspace, source.file) : undefined,
    new_project: isNew || undefined,
  };
}

async function read(
  workspace: string,
  source: GoalSource,
): Promise<GoalFile & { detect: CommandKind; issue?: string }> {
  if ("issue" in source) {
    const { readIssue } = await import("../../workspace/github/issue.ts");
    const { url, objective } = await readIssue(workspace, source.issue);
    return { objective, issue: url, spec: {}, detect: "tests" };
  }
  if ("objective" in source) {
    const objective = source.objective.replace(/^\s*\/goal(\s|$)/, "").trim();
    if (objective === "") throw new UsageError('Say what you want: untildone run "make all tests pass"');
    return { objective, spec: {}, detect: "tests" };
  }
  if ("file" in source) refusePlantedLink(workspace, source.file);
  const { parseGoalFile, readGoalFile } = await import("../../schema/goal/goal-file.ts");
  if ("text" in source) return { ...parseGoalFile(source.text, "goal"), detect: "tests" };
  if ("file" in source)
    return { ...readGoalFile(resolve(workspace, source.file), source.file), detect: "tests" };
  const { name, path } = findReadyGoal(source.ready);
  return { ...readGoalFile(path), detect: DETECTED_FOR[name] ?? "tests" };
}
