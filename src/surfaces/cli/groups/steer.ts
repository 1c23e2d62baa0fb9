import { type Command, Option } from "commander";
import { action } from "../action.ts";

const RUN = "an id or its prefix (default: the newest run here)";

export function addSteerCommands(program: Command): void {
  program.commandsGroup("Steer a run:");
  const onRun = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument("[run]", RUN)
      // For those who have just typed it to `say`.
      .addOption(new Option("--run <run>").hideHelp())
      .option("--json", "print JSON");

  onRun("attach", "watch a live run; Ctrl+C leaves it running").action(
    action(async () => (await import("../commands/attach.ts")).attach),
  );

  onRun("pause", "stop a run, so that it can be resumed")
    .alias("stop")
    .action(action(async () => (await import("../commands/pause.ts")).pause));

  program
    .command("say")
    .description("tell the model something, or answer a blocked run")
    .argument("<text...>", "what to say")
    .option("--run <run>", RUN)
    .option("--json", "print JSON")
    .action(action(async () => (await import("../commands/say.ts")).say));
}
