import { learnSecrets } from "../../../util/masking.ts";
import { line } from "../../text/line.ts";
import type { Screen } from "../screen.tsx";
import { askText, demand, tell } from "./ask.ts";

/** Asks for each variable, and sets it in this process only. False if the user would rather choose again. */
export async function askKeys(
  screen: Screen,
  model: string,
  variables: readonly string[],
  mayChoose: boolean,
): Promise<boolean> {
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
