import { Shell } from "../process/shell.ts";
import type { Journal } from "../store/journal.ts";

/** The shell in which a run's commands and checks start. */
export async function openShell(_journal: Journal): Promise<Shell> {
  return new Shell();
}
