import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { parseDocument } from "yaml";
import { locate, neededVariables } from "../../model/endpoint.ts";
import { PRESETS } from "../../model/presets.ts";
import { installedAgents } from "../../process/installed-agents.ts";
import type { KnownAgent } from "../../schema/settings/agent.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { readUserFile } from "../../store/settings/file.ts";
import { userSettings } from "../../store/settings/load.ts";
import { writeAtomically } from "../../util/atomic-file.ts";
import { configFolder } from "../../util/folders.ts";

/** The keys that lead to a setting, and its value, or none to remove it. */
export type SettingChange = [path: string[], value: string | undefined];

/** Changes the user's settings file, and keeps the rest of it, comments too. Gives its path. */
export async function saveUserSettings(changes: readonly SettingChange[]): Promise<string> {
  const file = await readUserFile();
  const path = file?.name ?? join(configFolder(), "settings.yaml");
  const document = parseDocument(file?.text ?? "");
  for (const [keys, value] of changes) {
    if (value !== undefined) document.setIn(keys, value);
    else if (document.hasIn(keys)) document.deleteIn(keys);
  }
  const text = path.endsWith(".json") ? `${JSON.stringify(document, null, 2)}\n` : String(document);
  mkdirSync(configFolder(), { recursive: true });
  // People link this file from their dotfiles, and a rename would replace the link.
  writeAtomically(file ? realpathSync(path) : path, text);
  return path;
}

/** What a first start can offer. No server is asked anything, and no program started. */
export async function availableWorkers(): Promise<{
  presets: typeof PRESETS;
  providers: string[];
  agents: KnownAgent[];
}> {
  const { providers = {} } = await userSettings();
  const own = Object.keys(providers).filter((name) => !Object.hasOwn(PRESETS, name));
  return { presets: PRESETS, providers: own, agents: installedAgents() };
}

/** The variables that the model of `settings` needs and lacks, and whether the user's own file chose that model. */
export async function missingKeys(
  workspace: string,
  settings: Settings,
): Promise<{ model: string; variables: string[]; isUsersChoice: boolean }> {
  const { main } = locate(settings, await userSettings(workspace));
  return {
    model: main.name,
    variables: neededVariables(main).filter((name) => !process.env[name]?.trim()),
    isUsersChoice: (await userSettings()).model === settings.model,
  };
}

/** What the server of the model in `settings` offers. A `base_url` gets OpenAI's key unless `withoutKey`. */
export async function modelsOffered(settings: Settings, { withoutKey = false } = {}): Promise<string[]> {
  const { main } = locate(settings, await userSettings());
  const { listModels } = await import("../../model/list-models.ts");
  return listModels(withoutKey ? { ...main, keyVariable: undefined } : main);
}
