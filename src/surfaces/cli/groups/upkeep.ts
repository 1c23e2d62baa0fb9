import type { Command } from "commander";

export function addUpkeepCommands(program: Command): void {
  program.commandsGroup("Look after this machine:");
}
