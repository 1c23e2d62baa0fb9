import { settingsAt } from "../../../client/index.ts";
import { missingKeys, saveUserSettings } from "../../../client/project/settings.ts";
import type { Settings } from "../../../schema/settings/schema.ts";
import { learnSecrets } from "../../../util/masking.ts";
import { type Line, line } from "../../text/line.ts";
import { lineRows } from "../draw/rows.ts";
import type { Screen } from "../screen.tsx";
import { askText, demand } from "./ask.ts";
import { modelAt, workerOfChoice } from "./choose.ts";

/** Asks for what is missing before a model can be used: its name, which is saved, and its key, which is not. */
export async function settleModel(screen: Screen, workspace: string, given: Settings): Promise<void> {
  for (;;) {
    const settings = await settingsAt(workspace, given);
    if (settings.agent !== undefined) return;
    if (settings.model !== undefined && (await settleKeys(screen, workspace, settings))) return;
    const changes = await (settings.base_url ? modelAt(screen, settings.base_url) : workerOfChoice(screen));
    const path = await saveUserSettings(changes);
    tell(screen, line(`Saved in ${path}`, "good"), line("To test the set-up: untildone doctor", "quiet"));
  }
}

/** False if the user would rather choose again. */
async function settleKeys(screen: Screen, workspace: string, settings: Settings): Promise<boolean> {
  // A flag, the environment or the project would win over a new choice.
  const { model, variables, isUsersChoice: mayChoose } = await missingKeys(workspace, settings);
  for (const variable of variables) {
    const key = await askText(screen, {
      title: `${model} needs a key, and ${variable} is not set`,
      hint: `Paste the key. It is not shown or saved.${mayChoose ? " Enter alone chooses another model." : ""}`,
      isSecret: true,
      check: (answer) =>
        demand(
          /^[ -~]+$/.test(answer) || (mayChoose && answer === ""),
          "A key is one line of plain characters. Esc leaves.",
        ),
    });
    if (key === "") return false;
    process.env[variable] = key;
    learnSecrets({ [variable]: key }, { areKeys: true });
    tell(screen, line(`The key lasts until you quit. For next time: export ${variable}=YOUR_KEY`, "quiet"));
  }
  return true;
}

function tell(screen: Screen, ...lines: Line[]): void {
  screen.print((width) => ["", ...lineRows(lines, width)]);
}
