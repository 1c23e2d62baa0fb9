import { Command } from "commander";
import { build } from "../../util/build.ts";
import { addBatchCommands } from "./groups/batch.ts";
import { addDeliverCommands } from "./groups/deliver.ts";
import { addLookCommands } from "./groups/look.ts";
import { addMemoryCommand } from "./groups/memory.ts";
import { addPermissionCommands } from "./groups/permission.ts";
import { addEditorCommand, addServeCommands } from "./groups/serve.ts";
import { addSetUpCommands } from "./groups/set-up.ts";
import { addSteerCommands } from "./groups/steer.ts";
import { addTerminalCommand } from "./groups/terminal.ts";
import { addUpkeepCommands } from "./groups/upkeep.ts";
import { addWorkCommands } from "./groups/work.ts";

/** The commands and their flags. Each loads its code only when it runs, so that `--help` is quick. */
export function createProgram(): Command {
  const program = new Command("untildone")
    .description("Runs a coding agent until your checks pass, or a budget runs out.")
    .version(build.version)
    .option("-C <dir>", "work in this folder")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, "untildone:")) })
    .addHelpText(
      "after",
      '\nStart with:\n  untildone\n  untildone run "make all tests pass" --model PROVIDER/NAME',
    )
    .exitOverride();
  addTerminalCommand(program);
  addWorkCommands(program);
  addLookCommands(program);
  addDeliverCommands(program);
  addSteerCommands(program);
  addPermissionCommands(program);
  addBatchCommands(program);
  addServeCommands(program);
  addEditorCommand(program);
  addSetUpCommands(program);
  addMemoryCommand(program);
  addUpkeepCommands(program);
  program.commandsGroup("Help:").helpCommand("help [command]", "show a command's flags");
  for (const command of program.commands)
    command.showHelpAfterError(`See: untildone ${command.name()} --help`);
  return program;
}
