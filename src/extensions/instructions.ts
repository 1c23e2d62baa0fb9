import { existsSync } from "node:fs";
import { join } from "node:path";
import { leadsAway, linkWarning } from "../config/planted-link.ts";
import { readTypedFile } from "../config/typed-file.ts";

const FILE = "AGENTS.md";

/** What the project asks of every agent that works in it. */
export function projectInstructions(workspace: string): string {
  const path = join(workspace, FILE);
  return existsSync(path) && !leadsAway(workspace, FILE)
    ? `# The project's instructions (${FILE})\n${readTypedFile(path, FILE).trim()}`
    : "";
}

export function instructionsWarning(workspace: string): string | undefined {
  return leadsAway(workspace, FILE) ? linkWarning(FILE) : undefined;
}
