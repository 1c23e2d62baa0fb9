import { isAbsolute, join, relative } from "node:path";
import type { Shell } from "../../process/shell.ts";
import { isInside } from "../../workspace/paths.ts";
import type { StartingState } from "./start.ts";

const TIMEOUT_SECONDS = 30 * 60;

/** A copy in the making. */
export interface CopySite {
  workspace: string;
  path: string;
  /** The snapshot's files. */
  files: readonly string[];
  start: StartingState;
  env: Record<string, string>;
  shell: Shell;
  signal: AbortSignal;
}

/** Runs a command in the copy. `failure` says what went wrong, with the output. */
export async function runIn(
  { path, env, shell, signal }: Pick<CopySite, "path" | "env" | "shell" | "signal">,
  line: string,
  folder = ".",
): Promise<{ output: string; failure?: string }> {
  const cwd = join(path, folder);
  const ran = await shell.run({ line, cwd, env, purpose: "check", timeoutSeconds: TIMEOUT_SECONDS, signal });
  signal.throwIfAborted();
  if (ran.end === "exited" && ran.exitCode === 0) return { output: ran.output };
  const how = ran.end === "timed-out" ? "timed out" : `failed with exit code ${ran.exitCode ?? ran.signal}`;
  return { output: ran.output, failure: `\`${line}\` ${how}:\n${ran.output.trim()}` };
}

/** The copy's counterpart of an absolute path in the workspace. Any other path is left as it is. */
export function intoCopy({ workspace, path }: CopySite, target: string): string {
  return isAbsolute(target) && isInside(workspace, target) ? join(path, relative(workspace, target)) : target;
}

/** Text that names the workspace, made to name the copy. */
export function redirectText(
  { workspace, path }: Pick<CopySite, "workspace" | "path">,
  text: string,
): string {
  return text.replace(new RegExp(`${workspace.replace(/[^\w/]/g, "\\$&")}(?![\\w.-])`, "g"), () => path);
}

export function quote(word: string): string {
  return /^[\w./=:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
