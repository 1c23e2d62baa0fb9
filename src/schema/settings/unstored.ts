import { hookSettings } from "./hooks.ts";
import { mcpSettings } from "./mcp.ts";
import { modelFileSettings } from "./model.ts";
import { notifySettings } from "./notify.ts";

/**
 * The keys that only a settings file takes, one line each. They are never stored with a run, so they may
 * hold a secret, and each process reads them anew through `userSettings`.
 */
export const unstoredSettings = {
  ...modelFileSettings,
  ...notifySettings,
  ...hookSettings,
  ...mcpSettings,
};
