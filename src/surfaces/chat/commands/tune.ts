import * as client from "../../../client/index.ts";
import { MODES } from "../../../schema/settings/permission.ts";
import { Settings } from "../../../schema/settings/schema.ts";
import { validate } from "../../../util/validate.ts";
import { line } from "../../text/line.ts";
import { field } from "../../text/summary.ts";
import type { ChatSession, SlashCommand } from "../session.ts";

export const model: SlashCommand = {
  name: "model",
  hint: "[NAME]",
  description: "show or change the model",
  async run(session, argument) {
    const { agent, model = "none: /model PROVIDER/NAME", base_url } = await tune(session, "model", argument);
    session.tell(
      agent ? field("Agent", agent) : field("Model", [model, base_url].filter(Boolean).join(" at ")),
    );
  },
};

export const mode: SlashCommand = {
  name: "mode",
  hint: "[MODE]",
  description: `what runs unasked: ${MODES.join(", ")}`,
  words: MODES,
  async run(session, argument) {
    session.tell(field("Mode", (await tune(session, "mode", argument)).mode ?? "auto"));
  },
};

export const compact: SlashCommand = {
  name: "compact",
  hint: "",
  description: "replace the older messages with a summary",
  async run(session) {
    if (session.activeGoal.isAtWork) {
      await session.activeGoal.act((run) => client.send(run, "compact", {}));
      session.tell(line("The run compacts its context before its next round."));
      return false;
    }
    await session.activeConversation.compact(session.terms);
    return true;
  },
};

export const clear: SlashCommand = {
  name: "clear",
  aliases: ["new"],
  hint: "",
  description: "begin a new conversation; a goal stays",
  run(session) {
    session.startOver();
    session.tell(line("This is a new conversation.", "quiet"));
  },
};

/** Changes the setting, if a value is given. Gives the settings that are in force. */
async function tune(session: ChatSession, key: keyof Settings, value: string): Promise<Settings> {
  if (value !== "") await session.change(validate(Settings, { [key]: value }, () => `/${key}`));
  if (value !== "" && session.isReplying) session.tell(line("The turn in flight ends as it began.", "quiet"));
  return session.settingsInForce();
}
