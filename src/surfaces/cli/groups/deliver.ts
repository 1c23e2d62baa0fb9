import type { Command } from "commander";
import { action } from "../action.ts";

export function addDeliverCommands(program: Command): void {
  program.commandsGroup("Take a run's work:");
  const onRun = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument("[run]", "an id or its prefix (default: the newest goal here)")
      .option("--json", "print JSON");

  onRun("commit", "commit the run's changes, and nothing else")
    .option("--branch <name>", "switch to a new branch from HEAD, and commit there")
    .option("-m, --message <text>", "the commit message (default: the objective, in the repository's style)")
    .action(action(async () => (await import("../commands/commit.ts")).commit));

  onRun("pr", "push the run's changes to a branch, and open a pull request with gh")
    .option("--draft", "open a draft; unproven work is always a draft")
    .action(action(async () => (await import("../commands/pr.ts")).pr));
}
