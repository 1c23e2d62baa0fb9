import { withFallback } from "../../agent/handover.ts";
import type { Worker } from "../../agent/worker.ts";
import type { Model } from "../../model/model.ts";
import type { RunContext } from "../../phases/context.ts";
import { workbenchOf } from "../../phases/workbench.ts";
import { fallbackSettings } from "../../schema/fold/agent.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { createLoopWorker } from "./loop-worker.ts";

/** Our own loop if there is a `model`, or else the run's agent, with the fallback agent behind it if there is one. */
export async function createWorker(run: RunContext, model: Model | undefined): Promise<Worker> {
  const { settings } = run.journal.state;
  const agentWith = async (settings: Settings): Promise<Worker> =>
    (await import("./agent-worker.ts")).createAgentWorker(run, settings);
  const main = await (model ? createLoopWorker(run, model) : agentWith(settings));
  if (settings.fallback_agent === undefined) return main;
  return withFallback({ main, fallback: await agentWith(fallbackSettings(settings)) }, workbenchOf(run));
}
