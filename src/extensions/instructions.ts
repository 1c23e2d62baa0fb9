import { existsSync } from "node:fs";
import { join } from "node:path";
import { readTypedFile } from "../config/typed-file.ts";

/** What the project asks of every agent that works in it. */
export function projectInstructions(workspace: string): string {
  const path = join(workspace, "AGENTS.md");
  return existsSync(path)
    ? `# The project's instructions (AGENTS.md)\n${readTypedFile(path, "AGENTS.md").trim()}`
    : "";
}
