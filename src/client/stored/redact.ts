import { existsSync } from "node:fs";
import { learnRunSecrets } from "../../run/worker/secrets.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { withoutHidden } from "../../schema/goal/hidden.ts";
import { maskSecrets } from "../../util/masking.ts";

/** An absolute path, with its first folder; or one in the home folder. */
const PATH = /(?:(?<![\w.:/)<-])|(?<=file:\/\/|:(?!\/\/)))(~|\/[\w.@+-]+)\/[^\s"'`:;,()<>[\]]+/g;
/** The same on every machine. */
const SYSTEM_FOLDER = /^\/(bin|dev|etc|proc|sbin|usr)$/;

/** Gives a function that takes a workspace's secrets, and the commands of hidden checks, out of a text. */
export async function redactorFor(
  workspace: string,
  hidden: readonly string[],
): Promise<(text: string) => string> {
  await learnRunSecrets(workspace);
  return (text) => maskSecrets(withoutHidden(hidden, text));
}

/** For text that leaves this machine: it also takes out the names of hidden checks, and local paths. */
export async function publicRedactorFor({
  workspace,
  worktree,
  goal,
}: RunState): Promise<(text: string) => string> {
  const hidden =
    goal?.checks.filter(({ hidden }) => hidden).flatMap(({ name, run }) => [run ?? "", name]) ?? [];
  const redact = await redactorFor(workspace, hidden);
  return (text) => withoutLocalPaths(redact(text), [workspace, ...(worktree ? [worktree.origin] : [])]);
}

/** A path in a workspace becomes relative. Of any other path of this machine only the last name stays. */
export function withoutLocalPaths(text: string, workspaces: readonly string[]): string {
  return workspaces
    .reduce((rest, workspace) => rest.replaceAll(`${workspace}/`, ""), text)
    .replace(PATH, (path, top: string) => {
      const isLocal = top === "~" || (existsSync(top) && !SYSTEM_FOLDER.test(top));
      return isLocal ? `…/${path.split("/").slice(3).at(-1) ?? ""}` : path;
    });
}
