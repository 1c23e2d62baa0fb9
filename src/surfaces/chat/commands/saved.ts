import { savedCommands } from "../../../client/project/commands.ts";
import { Memory } from "../../../client/project/memory.ts";
import { rememberedLine } from "../../text/extensions.ts";
import type { SlashCommand } from "../session.ts";

export const remember: SlashCommand = {
  name: "remember",
  hint: "TEXT",
  description: "keep this for every later run in the project",
  async run(session, argument) {
    const isNew = await new Memory(session.options.here).remember(argument);
    session.tell(rememberedLine(isNew));
    // A run reads the memory only at its start.
    if (isNew) await session.mention(`Remember this from now on: ${argument}`);
  },
};

/** `own`, and then the user's, the project's and the plugins' Markdown commands and skills. */
export async function withSaved(
  own: readonly SlashCommand[],
  workspace: string,
  warn: (message: string) => void,
): Promise<SlashCommand[]> {
  const saved = await savedCommands(workspace, warn);
  return [
    ...own,
    ...saved.map(
      ({ name, hint, description, expand }): SlashCommand => ({
        // Ours keep their names, so that a cloned /diff is never run for the real one.
        name: own.some((command) => command.name === name) ? `my:${name}` : name,
        hint,
        description,
        run: (session, argument) => session.send(expand(argument)),
      }),
    ),
  ];
}
