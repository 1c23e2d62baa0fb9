import * as client from "../../../client/index.ts";
import { MODES } from "../../../schema/settings/permission.ts";
import { Settings } from "../../../schema/settings/schema.ts";
import { validate } from "../../../util/validate.ts";
import { line } from "../../text/line.ts";
import { field } from "../../text/summary.ts";
import type { Desk } from "../desk.ts";
import type { SlashCommand } from "../slash-command.ts";

export const model: SlashCommand = {
  name: "model",
  hint: "[NAME]",
  description: "show or change the model",
  async run(desk, argument) {
    const { agent, model = "none: /model PROVIDER/NAME", base_url } = await tune(desk, "model", argument);
    desk.tell(agent ? field("Agent", agent) : field("Model", [model, base_url].filter(Boolean).join(" at ")));
  },
};

export const mode: SlashCommand = {
  name: "mode",
  hint: "[MODE]",
  description: `what runs unasked: ${MODES.join(", ")}`,
  words: MODES,
  async run(desk, argument) {
    desk.tell(field("Mode", (await tune(desk, "mode", argument)).mode ?? "auto"));
  },
};

export const compact: SlashCommand = {
  name: "compact",
  hint: "",
  description: "replace the older messages with a summary",
  async run(desk) {
    if (desk.pursuit.isAtWork) {
      await desk.pursuit.act((run) => client.send(run, "compact", {}));
      desk.tell(line("The run compacts its context before its next round."));
      return false;
    }
    await desk.talk.compact(desk.terms);
    return true;
  },
};

export const clear: SlashCommand = {
  name: "clear",
  aliases: ["new"],
  hint: "",
  description: "begin a new conversation; a goal stays",
  run(desk) {
    desk.startOver();
    desk.tell(line("This is a new conversation.", "quiet"));
  },
};

/** Changes the setting, if a value is given. Gives the settings that are in force. */
async function tune(desk: Desk, key: keyof Settings, value: string): Promise<Settings> {
  if (value !== "") await desk.change(validate(Settings, { [key]: value }, () => `/${key}`));
  if (value !== "" && desk.isReplying) desk.tell(line("The turn in flight ends as it began.", "quiet"));
  return desk.settingsInForce();
}
