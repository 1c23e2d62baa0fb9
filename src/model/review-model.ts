import { layered } from "../schema/settings/layers.ts";
import type { Settings } from "../schema/settings/schema.ts";
import { userSettings } from "../store/settings/load.ts";
import { chooseModel } from "./choose.ts";
import { namesProvider } from "./endpoint.ts";
import type { Model } from "./model.ts";
import { stillHolding } from "./resumed-settings.ts";

/**
 * The model that reviews. Undefined if the worker's agent does: a name with no provider of ours is then one of that
 * agent's models. Throws a `UsageError` if the model, or its key, is missing.
 */
export async function chooseReviewModel(settings: Settings, workspace: string): Promise<Model | undefined> {
  const { agent, review_model: model } = settings;
  if (model === undefined) return agent === undefined ? chooseModel(settings, workspace) : undefined;
  if (agent !== undefined && !namesProvider(model, await userSettings(workspace))) return undefined;
  const { escalate_model, ...kept } = await stillHolding(settings, { model }, workspace);
  return chooseModel(layered<Settings>(kept, { model }), workspace);
}
