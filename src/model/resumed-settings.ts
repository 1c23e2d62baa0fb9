import { layered } from "../schema/settings/layers.ts";
import type { Settings } from "../schema/settings/schema.ts";
import { loadSettings, userSettings } from "../store/settings/load.ts";
import { namesProvider } from "./endpoint.ts";

/** The stored settings that still hold when a run is resumed with `given`. A new model leaves the old one's behind. */
export async function stillHolding(stored: Settings, given: Settings, workspace: string): Promise<Settings> {
  if (given.model === undefined || given.model === stored.model) return stored;
  const { base_url, wire, context_window, ...rest } = stored;
  const files = await userSettings(workspace);
  if (!namesProvider(given.model, files)) {
    if (base_url !== undefined) return layered<Settings>(rest, { base_url, wire });
    return layered<Settings>(rest, { base_url: (await loadSettings(workspace, {})).base_url });
  }
  // Other models that name no provider lived on the server that is being left.
  const { fallback_model, escalate_model, ...general } = rest;
  const others = Object.entries({ fallback_model, escalate_model });
  return {
    ...general,
    ...Object.fromEntries(others.filter(([, name]) => name && namesProvider(name, files))),
  };
}
