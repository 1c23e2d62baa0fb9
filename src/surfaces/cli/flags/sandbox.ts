import type { Command } from "commander";
import { addFlags, flag, repeatable } from "./flag.ts";

export function addSandboxFlags(command: Command): void {
  addFlags(command, "Sandbox", [
    flag("--sandbox <auto|on|off>", "auto uses it where it works; on insists (default: auto)"),
    flag("--network <on|off>", "off leaves commands only a loopback (default: on)"),
    repeatable("--sandbox-write <path>", "let commands write here too"),
    repeatable("--sandbox-read <path>", "let commands read this hidden path"),
    repeatable("--sandbox-socket <path>", "let commands connect to this socket"),
    repeatable("--pass-env <name>", "give the model's commands this secret variable"),
  ]);
}
