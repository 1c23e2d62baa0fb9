import { chooseModel } from "../../model/choose.ts";
import { costLimit, DEFAULT_COST } from "../../model/cost-limit.ts";
import type { Model } from "../../model/model.ts";
import type { Settings } from "../../schema/settings/schema.ts";

export interface Choice {
  /** Undefined when another agent works. */
  model: Model | undefined;
  /** The limit in dollars, given the one that is asked for and the run's own so far. */
  costLimit(asked: number | undefined, stored?: number): number | undefined;
}

/** Who works under these settings. Throws a `UsageError` if nobody can. */
export async function chooseWorker(settings: Settings, workspace: string): Promise<Choice> {
  if (settings.agent === undefined) {
    const model = await chooseModel(settings, workspace);
    return { model, costLimit: (asked, stored) => costLimit(model, asked, stored) };
  }
  const { chooseAgent } = await import("../../agent/outside/choose.ts");
  const { reports } = await chooseAgent(settings.agent, settings);
  const usual = reports.includes("cost") ? DEFAULT_COST : undefined;
  return { model: undefined, costLimit: (asked, stored) => asked ?? stored ?? usual };
}
