import type { Command } from "commander";
import { addRunFlags } from "../../flags/add.ts";
import { action } from "../action.ts";

export function addEditorCommand(program: Command): void {
  const acp = program
    .command("acp")
    .description("speak the Agent Client Protocol, for editors such as Zed")
    .action(action(async () => (await import("../../acp/agent.ts")).serveAcp));
  addRunFlags(acp, ["Model", "Permission", "Sandbox", "Budget"]);
}
