import type { Command } from "commander";
import { action } from "../action.ts";

export function addLookCommands(program: Command): void {
  program.commandsGroup("Look at a run:");
  const onRun = (name: string, description: string, newest = "run"): Command =>
    program
      .command(name)
      .description(description)
      .argument("[run]", `an id or its prefix (default: the newest ${newest} here)`)
      .option("--json", "print JSON");

  onRun("status", "show a run's state, checks and spending").action(
    action(async () => (await import("../commands/status.ts")).status),
  );

  program
    .command("list")
    .description("list the runs of this workspace")
    .option("--all", "list those of every workspace")
    .option("--json", "print JSON")
    .action(action(async () => (await import("../commands/list.ts")).list));

  onRun("log", "show what happened")
    .option("-f, --follow", "keep showing it until the run ends")
    .action(action(async () => (await import("../commands/log.ts")).log));

  onRun("diff", "show what a run changed", "goal")
    .option("--stat", "only the files, with counts of lines")
    .action(action(async () => (await import("../commands/diff.ts")).diff));

  onRun("report", "summarise a run in Markdown", "goal")
    .option("--html <file>", "write a page with charts and the diff instead")
    .action(action(async () => (await import("../commands/report.ts")).report));

  program
    .command("recheck")
    .description("run a receipt's checks again, with no model")
    .argument("[receipt]", "a receipt's path, or a run's id (default: the newest run here)")
    .option("--json", "print JSON")
    .action(action(async () => (await import("../commands/recheck.ts")).recheck));

  onRun("restore", "put the files back as they were, after saving a snapshot of them")
    .requiredOption("--to <point>", "start, best, last, a round's number, attempt-N or a snapshot's hash")
    .action(action(async () => (await import("../commands/restore.ts")).restore));
}
