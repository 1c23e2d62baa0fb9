import type { Command } from "commander";
import { action } from "../action.ts";

export function addUpkeepCommands(program: Command): void {
  program.commandsGroup("Maintenance:");

  program
    .command("gc")
    .description("free disk space: remove old runs, and never a live one")
    .option("--older-than <time>", "how long a run must have been idle", "30d")
    .option("--dry-run", "only show what would be removed")
    .option("--json", "print JSON")
    .action(action(async () => (await import("../commands/gc.ts")).gc));

  const service = program.command("service").description("resume crashed runs after a reboot");
  service
    .command("install")
    .description("write the systemd user unit or launchd agent")
    .option("--json", "print JSON")
    .action(action(async () => (await import("../commands/service.ts")).install));
  service
    .command("uninstall")
    .description("remove it; live runs go on")
    .option("--json", "print JSON")
    .action(action(async () => (await import("../commands/service.ts")).uninstall));
}
