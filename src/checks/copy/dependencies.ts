import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { installNode, installPlugAndPlay, keepUndeclared } from "./install-node.ts";
import { installPython } from "./install-python.ts";
import { linkDependencies } from "./link-dependencies.ts";
import type { CopySite } from "./site.ts";
import { fingerprintOf, kindOf, namesIn } from "./start.ts";

const MANIFEST = /^(package\.json|pyproject\.toml|setup\.py|requirements.*\.txt)$/;

export interface Supplied {
  how: "reused" | "installed" | "none";
  failure?: string;
}

/** The workspace's folders of installed dependencies that the copy lacks, outermost first. */
export function missingDependencies({ workspace, path, files, start }: CopySite): string[] {
  const projects = new Set([".", ...files.filter((file) => MANIFEST.test(basename(file))).map(dirname)]);
  const usual = [...projects].flatMap((folder) =>
    ["node_modules", ".venv", "venv"].map((name) => join(folder, name)),
  );
  const holdsAny = (folder: string): boolean =>
    namesIn(join(workspace, folder)).some((name) => /^([^.]|\.pnpm$)/.test(name));
  return [...new Set([...Object.keys(start.dependencies), ...usual])]
    .filter(
      (folder) => kindOf(join(workspace, folder)) && holdsAny(folder) && !existsSync(join(path, folder)),
    )
    .sort((one, other) => one.split("/").length - other.split("/").length);
}

/** Reuses what is as it was at the start, and installs the rest from what the project declares. */
export async function supplyDependencies(site: CopySite): Promise<Supplied> {
  const plugAndPlay = await installPlugAndPlay(site);
  if (plugAndPlay.failure) return { how: "installed", failure: plugAndPlay.failure };
  const folders = missingDependencies(site);
  const changed: string[] = [];
  for (const folder of folders) {
    const was = site.start.dependencies[folder];
    if (!was || was !== (await fingerprintOf(join(site.workspace, folder)))) changed.push(folder);
  }
  // One install may fill every node_modules of a monorepo, and must not write through links.
  const isNode = (folder: string): boolean => basename(folder) === "node_modules";
  const stale = folders.filter(
    (folder) => changed.includes(folder) || (isNode(folder) && changed.some(isNode)),
  );
  for (const folder of folders) if (!stale.includes(folder)) linkDependencies(site, folder);
  for (const folder of stale) {
    const failure = await (isNode(folder) ? installNode : installPython)(site, folder);
    if (failure) return { how: "installed", failure };
  }
  for (const folder of stale.filter(isNode)) keepUndeclared(site, folder);
  return {
    how: stale.length > 0 || plugAndPlay.found ? "installed" : folders.length > 0 ? "reused" : "none",
  };
}
