import { withFallback } from "../../agent/handover.ts";
import type { Worker } from "../../agent/worker.ts";
import { originOf } from "../../extensions/place.ts";
import type { Model } from "../../model/model.ts";
import type { RunContext } from "../../phases/context.ts";
import { workbenchOf } from "../../phases/workbench.ts";
import { fallbackSettings } from "../../schema/fold/agent.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { chooseWorker } from "./choose-worker.ts";
import { createLoopWorker } from "./loop-worker.ts";

/** The worker that the settings name, with any fallback agent behind it. `chosen` saves looking their model up again. */
export async function createWorker(run: RunContext, chosen?: Model): Promise<Worker> {
  const { settings } = run.journal.state;
  const model = chosen ?? (await chooseWorker(settings, originOf(run.journal.state))).model;
  const agentWith = async (settings: Settings): Promise<Worker> =>
    (await import("./agent-worker.ts")).createAgentWorker(run, settings);
  const main = await (model ? createLoopWorker(run, model) : agentWith(settings));
  if (settings.fallback_agent === undefined) return main;
  return withFallback({ main, fallback: await agentWith(fallbackSettings(settings)) }, workbenchOf(run));
}
