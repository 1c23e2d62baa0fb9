import { settingsAt } from "../../../client/index.ts";
import { missingKeys, saveUserSettings } from "../../../client/project/settings.ts";
import type { Settings } from "../../../schema/settings/schema.ts";
import { line } from "../../text/line.ts";
import type { Screen } from "../screen.tsx";
import { tell } from "./ask.ts";
import { modelAt, workerOfChoice } from "./choose.ts";
import { askKeys } from "./keys.ts";

/** Asks for what is missing before a model can be used: its name, which is saved, and its key, which is not. */
export async function settleModel(screen: Screen, workspace: string, given: Settings): Promise<void> {
  for (;;) {
    const settings = await settingsAt(workspace, given);
    if (settings.agent !== undefined) return;
    if (settings.model !== undefined && (await settleKeys(screen, workspace, settings))) return;
    const changes = await (settings.base_url
      ? modelAt(screen, settings.base_url)
      : workerOfChoice(screen, workspace));
    const path = await saveUserSettings(changes);
    tell(screen, line(`Saved in ${path}`, "good"), line("To test the set-up: untildone doctor", "quiet"));
  }
}

/** False if the user would rather choose again. */
async function settleKeys(screen: Screen, workspace: string, settings: Settings): Promise<boolean> {
  // A flag, the environment or the project would win over a new choice.
  const { model, variables, isUsersChoice } = await missingKeys(workspace, settings);
  return askKeys(screen, model, variables, isUsersChoice);
}
