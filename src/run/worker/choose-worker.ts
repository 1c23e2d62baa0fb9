import { chooseModel } from "../../model/choose.ts";
import { costLimit, DEFAULT_COST } from "../../model/cost-limit.ts";
import type { Model } from "../../model/model.ts";
import { chooseReviewModel } from "../../model/review-model.ts";
import { fallbackSettings } from "../../schema/fold/agent.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { UsageError } from "../../util/errors.ts";

export interface Choice {
  /** Undefined when another agent works. */
  model: Model | undefined;
  /** The limit in dollars, given the one that is asked for and the run's own so far. */
  costLimit(asked: number | undefined, stored?: number): number | undefined;
}

/** Who works under these settings. Throws a `UsageError` if nobody can. */
export async function chooseWorker(settings: Settings, workspace: string): Promise<Choice> {
  const worker = await withFallbackAgent(await chooseModelOrAgent(settings, workspace), settings, workspace);
  const isNamed = settings.review !== false && settings.review_model !== undefined;
  const reviewer = isNamed ? await chooseReviewModel(settings, workspace) : undefined;
  if (!reviewer) return worker;
  // The limit must be one that can be kept for both.
  return {
    ...worker,
    costLimit: (asked, stored) => costLimit(reviewer, asked, worker.costLimit(asked, stored)),
  };
}

async function withFallbackAgent(main: Choice, settings: Settings, workspace: string): Promise<Choice> {
  const { agent, fallback_agent } = settings;
  if (fallback_agent === undefined) return main;
  if (fallback_agent === agent)
    throw new UsageError(`${agent} cannot be its own fallback. Give --fallback-agent another agent.`);
  const fallback = await chooseModelOrAgent(fallbackSettings(settings), workspace);
  return {
    ...main,
    costLimit: (asked, stored) => main.costLimit(asked, stored) ?? fallback.costLimit(asked, stored),
  };
}

async function chooseModelOrAgent(settings: Settings, workspace: string): Promise<Choice> {
  if (settings.agent === undefined) {
    const model = await chooseModel(settings, workspace);
    return { model, costLimit: (asked, stored) => costLimit(model, asked, stored) };
  }
  const { chooseAgent } = await import("../../agent/outside/choose.ts");
  const { reports } = await chooseAgent(settings.agent, settings);
  const usual = reports.includes("cost") ? DEFAULT_COST : undefined;
  return { model: undefined, costLimit: (asked, stored) => asked ?? stored ?? usual };
}
