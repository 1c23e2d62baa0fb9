import { type Command, commandsOf } from "../../extensions/commands/commands.ts";
import { sourcesOf } from "../../extensions/sources.ts";

/** The user's, the project's and the plugins' Markdown commands and skills. */
export async function savedCommands(workspace: string, warn: (message: string) => void): Promise<Command[]> {
  return commandsOf(await sourcesOf({ workspace }, warn), { warn });
}

export { expandCommand } from "../../extensions/commands/commands.ts";
