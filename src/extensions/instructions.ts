import { existsSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { readTypedFile } from "../config/typed-file.ts";
import { isInside } from "../workspace/paths.ts";

const FILE = "AGENTS.md";

/** What the project asks of every agent that works in it. */
export function projectInstructions(workspace: string): string {
  const path = join(workspace, FILE);
  return existsSync(path) && !leadsAway(workspace, FILE)
    ? `# The project's instructions (${FILE})\n${readTypedFile(path, FILE).trim()}`
    : "";
}

export function instructionsWarning(workspace: string): string | undefined {
  return existsSync(join(workspace, FILE)) && leadsAway(workspace, FILE)
    ? `${FILE} is a link that leads outside the project's files, so it is not read. Put a copy in its place.`
    : undefined;
}

/** A cloned link could otherwise have us send any of the user's files to the provider. */
function leadsAway(workspace: string, name: string): boolean {
  const real = realpathSync(join(workspace, name));
  return !isInside(workspace, real) || relative(workspace, real).split(sep).includes(".git");
}
