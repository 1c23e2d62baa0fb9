import type { Command } from "commander";
import { addRunFlags } from "../../flags/add.ts";
import { action } from "../action.ts";

export function addTerminalCommand(program: Command): void {
  const terminal = program
    .commandsGroup("Work:")
    .command("terminal", { isDefault: true })
    .description("talk with the agent, and set goals (the default)")
    .option("--continue", "continue the newest conversation here")
    // Every mistyped command ends up here, with its flags, as the default's arguments.
    .allowExcessArguments()
    .allowUnknownOption()
    .hook("preAction", async (self) => {
      const [word] = self.args;
      if (word !== undefined) program.error(`error: ${await complaint(word, program, self)}`);
    })
    .action(action(async () => (await import("../commands/terminal.ts")).terminal));
  addRunFlags(terminal, ["Model", "Permission", "Sandbox", "Checks", "Budget"]);
}

async function complaint(word: string, program: Command, terminal: Command): Promise<string> {
  const { suggest } = await import("../../../util/suggest.ts");
  const flags = terminal.options.flatMap(({ long }) => long ?? []);
  if (word === "-v" || word === "version") return "for the version, type: untildone --version";
  if (word.startsWith("/goal"))
    return 'outside its own prompt, a goal starts with: untildone run "make all tests pass"';
  if (word.startsWith("-")) return `unknown option '${word}'. ${suggest(word, flags)}`;
  const names = program.commands.map((command) => command.name());
  if (names.includes(word)) return `the command comes before its flags: untildone ${word} …`;
  const advice = /\s/.test(word) ? "For a task, type exec before it; for a goal, run." : suggest(word, names);
  return `unknown command '${word}'. ${advice}`;
}
