import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { RUNNERS } from "../runners/list.ts";
import { type CopySite, redirectText, runIn } from "./site.ts";
import { isUsers, namesIn, withoutSlash } from "./start.ts";

const KINDS = RUNNERS.flatMap(({ folders }) => folders?.bound ?? []);

/** Whether a folder holds a build that names its own place, and so would lead from a copy back to the workspace. */
export function isBoundFolder(folder: string): boolean {
  return KINDS.some(({ marker }) => existsSync(join(folder, marker)));
}

/**
 * Sets such folders up anew in the copy, with the user's settings unless the run has changed them. If that fails,
 * the checks say whether it matters.
 */
export async function reconfigureBuilds(site: CopySite): Promise<void> {
  const { workspace, files, start } = site;
  const ignored = start.ignored
    .map(withoutSlash)
    .flatMap((path) => [
      dirname(path),
      path,
      ...namesIn(join(workspace, path)).map((name) => join(path, name)),
    ]);
  for (const { marker, command } of KINDS) {
    const stored = files.filter((file) => basename(file) === marker).map(dirname);
    for (const folder of new Set([...ignored, ...stored])) {
      const [from, to] = [join(workspace, folder, marker), join(site.path, folder, marker)];
      if (!existsSync(from)) continue;
      const settings = redirectText(site, readFileSync(from, "utf8"));
      // A folder that the snapshot holds may have sources too, so only its marker goes.
      rmSync(to, { force: true });
      mkdirSync(dirname(to), { recursive: true });
      if (isUsers(start, statSync(from).ctimeMs)) writeFileSync(to, settings);
      const line = command(folder, settings);
      if (line) await runIn(site, line);
    }
  }
}
