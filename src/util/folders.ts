import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { UsageError, unlessMissing } from "./errors.ts";

/** Where runs live: outside every workspace, so that no `git clean` reaches them. */
export function stateFolder(): string {
  const { UNTILDONE_HOME, XDG_STATE_HOME } = process.env;
  return resolve(UNTILDONE_HOME || join(XDG_STATE_HOME || join(homedir(), ".local", "state"), "untildone"));
}

export function configFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "untildone");
}

export function workspaceAt(folder: string): string {
  if (!unlessMissing(() => statSync(folder))?.isDirectory())
    throw new UsageError(`${folder} is not a folder.`);
  return realpathSync(folder);
}

/** A folder that is missing, or that we may not read, has none. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
