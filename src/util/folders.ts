import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where runs live: outside every workspace, so that no `git clean` reaches them. */
export function stateFolder(): string {
  const { UNTILDONE_HOME, XDG_STATE_HOME } = process.env;
  return resolve(UNTILDONE_HOME || join(XDG_STATE_HOME || join(homedir(), ".local", "state"), "untildone"));
}

export function configFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "untildone");
}
