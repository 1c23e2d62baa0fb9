import type { Command } from "commander";
import { addRunFlags } from "../../flags/add.ts";
import { action } from "../action.ts";

export function addServeCommands(program: Command): void {
  program.commandsGroup("Web page, editors and programs:");

  program
    .command("serve")
    .description("show all runs on this machine in a live web page")
    .option("--port <port>", "listen on this port of 127.0.0.1 (default: any free one)")
    .option("--json", "print the address as JSON")
    .action(action(async () => (await import("../commands/serve.ts")).serve));

  program
    .command("app-server")
    .description("speak JSON-RPC on standard input and output, for other programs")
    .action(action(async () => (await import("../../rpc/stdio.ts")).serveStdio));
}

export function addEditorCommand(program: Command): void {
  const acp = program
    .command("acp")
    .description("speak the Agent Client Protocol, for editors such as Zed")
    .action(action(async () => (await import("../../acp/agent.ts")).serveAcp));
  addRunFlags(acp, ["Model", "Permission", "Sandbox", "Budget"]);
}
