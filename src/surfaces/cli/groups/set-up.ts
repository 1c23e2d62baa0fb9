import type { Command } from "commander";
import { addRunFlags } from "../../flags/add.ts";
import { action } from "../action.ts";

export function addSetUpCommands(program: Command): void {
  program.commandsGroup("Set up:");

  program
    .command("init")
    .description("write a goal file for this project")
    .argument("[file]", "where to write it (default: GOAL.md)")
    .option("--json", "print JSON")
    .action(action(async () => (await import("../commands/init.ts")).init));

  const doctor = program
    .command("doctor")
    .description("test the set-up, with one tiny request to the model")
    .option("--json", "print JSON")
    .action(action(async () => (await import("../commands/doctor.ts")).doctor));
  addRunFlags(doctor, ["Model"]);
}
