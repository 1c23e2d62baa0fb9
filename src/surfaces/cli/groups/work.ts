import type { Command } from "commander";
import { addRunFlags } from "../../flags/add.ts";
import { refuseMistypedFlags } from "../../flags/mistyped.ts";
import { action } from "../action.ts";

const JSON_EVENTS = "print only events, one JSON object a line";
const DETACH = "work in the background, restart after a crash, and print the run's id";
const RUN_EXAMPLES = `
Examples:
  untildone run "make all tests pass" --model PROVIDER/NAME --detach
  untildone run "fix the types" --verify "npx tsc --noEmit" --max-cost 5
  untildone run GOAL.md
  untildone run --issue 123 --pr`;

export function addWorkCommands(program: Command): void {
  program.commandsGroup("Work:");

  const run = program
    .command("run")
    .description("work on a goal until its checks pass")
    .argument("[objective...]", "what you want, or a goal file that ends in .md or .txt")
    .option("--goal <name>", "a ready goal, such as tests-pass, types-clean or lint-clean")
    .option("--issue <number|url>", "take the objective from a GitHub issue, with gh")
    .option("--detach", DETACH)
    .option("--json", JSON_EVENTS)
    .addHelpText("after", RUN_EXAMPLES)
    .action(action(async () => (await import("../commands/run.ts")).run));

  const resume = program
    .command("resume")
    .description("continue a run; budget flags set new totals")
    .argument("[run]", "an id or its prefix (default: the newest goal here)")
    .option("--say <text>", "add this to the objective and continue, even if the run is done")
    .option("--all", "resume every crashed run on this machine, in the background")
    .option("--detach", DETACH)
    .option("--json", JSON_EVENTS)
    .addHelpText(
      "after",
      "\nThe run keeps its stored settings, and not the defaults above, unless you give a flag.",
    )
    .action(action(async () => (await import("../commands/resume.ts")).resume));

  const exec = program
    .command("exec")
    .description("give the agent one task, with no checks, and print its reply")
    .argument("<task...>", "what to do")
    .option("--continue", "add to the newest conversation here")
    .option("--run <run>", "add to this conversation")
    .option("--json", JSON_EVENTS)
    .action(action(async () => (await import("../commands/exec.ts")).exec));

  for (const command of [run, resume])
    addRunFlags(command, ["Checks", "Model", "Permission", "Budget", "Sandbox", "Files and git"]);
  addRunFlags(exec, ["Model", "Permission", "Budget", "Sandbox"]);
  for (const command of [run, exec])
    command.hook("preAction", () => refuseMistypedFlags(command.args, command));
}
