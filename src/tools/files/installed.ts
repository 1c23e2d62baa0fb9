import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInside } from "../../workspace/paths.ts";

/** What a virtual environment, a conda environment and a cache leave in their folder, whatever it is called. */
const MARKERS = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];
export const INSTALLED_NAMES = [
  "node_modules",
  "__pycache__",
  "site-packages",
  "bower_components",
  ".venv",
  ".tox",
  ".gradle",
];

/**
 * Gives the outermost folder of installed packages or caches that a file is in, if there is one. A folder does not
 * count if the search starts inside it, or if its pattern names it. Files are relative to the workspace.
 */
export function installedFolders(
  workspace: string,
  searched: string,
  pattern = "",
): (file: string) => string | undefined {
  const named = pattern.split("/");
  const known = new Map<string, string | undefined>();
  const isInstalled = (folder: string): boolean =>
    !named.includes(basename(folder)) &&
    (INSTALLED_NAMES.includes(basename(folder)) ||
      MARKERS.some((name) => existsSync(join(workspace, folder, name))));
  const around = (path: string): string | undefined => {
    const folder = dirname(path);
    if (folder === path || isInside(join(workspace, folder), searched)) return undefined;
    if (!known.has(folder)) known.set(folder, around(folder) ?? (isInstalled(folder) ? folder : undefined));
    return known.get(folder);
  };
  return around;
}
