import { resolve } from "node:path";
import { composeGoal } from "../../run/goal/compose.ts";
import { checkConfinement } from "../../run/shell.ts";
import { chooseWorker } from "../../run/worker/choose-worker.ts";
import type { Job } from "../../schema/batch/job.ts";
import type { Budget } from "../../schema/goal/goal.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { loadSettings } from "../../store/settings/load.ts";
import { UsageError } from "../../util/errors.ts";
import { cloneOf } from "./repository.ts";

/** Finds a goal that nothing could prove, if the project is at hand. One that builds on others may get its checks from them. */
export async function checkGoal({ repo, folder, isCheckout, buildsOn, goal, overrides }: Job): Promise<void> {
  if (isCheckout && buildsOn.length === 0) await composeGoal(resolve(repo, folder), goal, overrides);
}

/** Also finds what would keep jobs from starting on this machine: a missing model, key, price or sandbox. */
export function localCheck(): (job: Job, budget: Budget) => Promise<void> {
  const tried = new Set<string>();
  return async (job, ofBatch) => {
    await checkGoal(job);
    const workspace = job.isCheckout ? resolve(job.repo, job.folder) : cloneOf(job.repo);
    const settings = await loadSettings(workspace, job.settings);
    const budget = { ...ofBatch, ...job.budget };
    const terms = JSON.stringify([settings, budget]);
    // Once for all jobs that are alike, so that one missing key is one mistake.
    if (tried.has(terms)) return;
    tried.add(terms);
    await checkConfinement(workspace, settings);
    (await chooseWorker(settings, workspace)).costLimit(budget.cost);
    await refuseUncountable(settings, budget);
  };
}

/** A single run only warns of a limit that its agent cannot count. In a batch nobody would read that warning. */
export async function refuseUncountable(settings: Settings, budget: Budget): Promise<void> {
  if (settings.agent === undefined) return;
  const { chooseAgent } = await import("../../agent/outside/choose.ts");
  const { name, reports } = await chooseAgent(settings.agent, settings);
  const limit = (["cost", "tokens"] as const).find(
    (limit) => budget[limit] !== undefined && !reports.includes(limit),
  );
  if (!limit) return;
  throw new UsageError(
    `${name} does not report its ${limit}, so that limit would not hold. Limit time or rounds instead, with --fresh if the batch has been started.`,
  );
}
