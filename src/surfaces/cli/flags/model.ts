import type { Command } from "commander";
import { addFlags, flag } from "./flag.ts";

export function addModelFlags(command: Command): void {
  addFlags(command, "Model", [
    flag(
      "--model <name>",
      "PROVIDER/NAME, or a server's own name with --base-url (default: $UNTILDONE_MODEL)",
    ),
    flag("--base-url <url>", "an OpenAI-compatible server (default: $OPENAI_BASE_URL)"),
    flag("--context-window <tokens>", "the model's context window"),
  ]);
}
