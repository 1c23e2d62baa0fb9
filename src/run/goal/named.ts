import { type PluginGoal, pluginGoals } from "../../extensions/plugin-goals.ts";
import { sourcesOf } from "../../extensions/sources.ts";
import { HOW_TO_ACCEPT, readReviewed } from "../../extensions/trust/reviewed.ts";
import type { GoalSource } from "../../schema/goal/source.ts";
import { UsageError } from "../../util/errors.ts";
import { findReadyGoal, readyGoalNames } from "./ready.ts";

/** The goal that `--goal` names. Ours keep their names, whatever a plugin calls its own. */
export async function goalCalled(workspace: string, typed: string): Promise<GoalSource> {
  const wanted = typed.toLowerCase().replace(/\.md$/, "").replaceAll(" ", "-");
  if (readyGoalNames().includes(wanted)) return { ready: typed };
  const goals = pluginGoals(await sourcesOf({ workspace }));
  const [goal, ...others] = goals.filter(({ name }) => name === wanted || name.endsWith(`:${wanted}`));
  const names = (all: PluginGoal[]): string[] => all.map(({ name }) => name);
  if (!goal) return { ready: findReadyGoal(typed, names(goals)).name };
  if (others.length > 0)
    throw new UsageError(
      `Several plugins have a goal "${typed}". Choose from: ${names([goal, ...others]).join(", ")}.`,
    );

  readReviewed(goal.source, goal.path, {
    warn(message) {
      throw new UsageError(message);
    },
    onHeld({ name, run }) {
      throw new UsageError(`${name} changed while run ${run} was at work. ${HOW_TO_ACCEPT}`);
    },
  });
  return { file: goal.path };
}
