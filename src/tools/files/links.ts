import { execa } from "execa";
import { Git } from "../../workspace/git.ts";
import { OWN_FOLDER } from "../../workspace/paths.ts";
import { INSTALLED_NAMES } from "./installed.ts";

const PRUNED = [".git", OWN_FOLDER, ...INSTALLED_NAMES].flatMap((name) => ["-name", name, "-prune", "-o"]);

/** The symbolic links under `target`, which starts with `./`, but for those that git ignores. ripgrep names none. */
export async function linksUnder(workspace: string, target: string, signal: AbortSignal): Promise<string[]> {
  const { stdout } = await execa("find", [target, "-mindepth", "1", ...PRUNED, "-type", "l", "-print0"], {
    cwd: workspace,
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    extendEnv: false,
    stdin: "ignore",
    cancelSignal: signal,
    reject: false,
  });
  const links = (stdout ?? "").split("\0").filter(Boolean);
  if (links.length === 0) return [];
  const answer = await new Git(workspace).ask(["check-ignore", "-z", "--stdin"], stdout);
  const ignored = new Set(answer?.split("\0"));
  return links
    .filter((link) => !ignored.has(link))
    .map((link) => link.replace(/^\.\/+/, ""))
    .sort();
}
