import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { linkInstalled } from "./link-dependencies.ts";
import { type CopySite, runIn } from "./site.ts";
import { isUntouched, namesIn } from "./start.ts";

const YARN_INSTALL = "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install";
const PLUG_AND_PLAY = [
  ".pnp.cjs",
  ".pnp.data.json",
  ".pnp.loader.mjs",
  ".yarn/install-state.gz",
  ".yarn/unplugged",
];

// None insists that the lockfile be up to date: it is followed as far as it goes.
const INSTALLERS = [
  ["pnpm-lock.yaml", "pnpm install --no-frozen-lockfile --prefer-offline"],
  ["yarn.lock", YARN_INSTALL],
  ["bun.lock", "bun install"],
] as const;
const NPM_INSTALL = "npm install --no-audit --no-fund --prefer-offline";

/** Fills a node_modules of the copy from what the project declares. Gives the failure, if there is one. */
export async function installNode(site: CopySite, folder: string): Promise<string | undefined> {
  const project = dirname(folder);
  const has = (name: string): boolean => existsSync(join(site.path, project, name));
  if (has("node_modules") || !has("package.json") || isWorkspaceMember(site, project)) return undefined;
  const line = INSTALLERS.find(([lockfile]) => has(lockfile))?.[1] ?? NPM_INSTALL;
  return (await runIn(site, line, project)).failure;
}

/**
 * Yarn's Plug'n'Play has no node_modules. Its map names each package by a path from the project, which leads nowhere
 * from a copy, so the map is made again from Yarn's cache.
 */
export async function installPlugAndPlay(
  site: CopySite,
): Promise<{ found: boolean; failure?: string | undefined }> {
  const projects = site.files
    .filter((file) => basename(file) === "yarn.lock")
    .map(dirname)
    .filter((project) => existsSync(join(site.workspace, project, ".pnp.cjs")));
  for (const project of projects) {
    // They may be links, through which Yarn would write to the workspace.
    for (const name of PLUG_AND_PLAY)
      rmSync(join(site.path, project, name), { recursive: true, force: true });
    const { failure } = await runIn(site, YARN_INSTALL, project);
    if (failure) return { found: true, failure };
  }
  return { found: projects.length > 0 };
}

/** What the user had installed without declaring it, as long as nothing has touched it. */
export function keepUndeclared(site: CopySite, folder: string): void {
  const root = join(site.workspace, folder);
  const paths = namesIn(root).flatMap((name) => {
    if (/^(@|\.bin$)/.test(name)) return namesIn(join(root, name)).map((inner) => join(name, inner));
    return name.startsWith(".") ? [] : [name];
  });
  for (const path of paths)
    if (!existsSync(join(site.path, folder, path)) && isUntouched(join(root, path), site.start))
      linkInstalled(site, folder, path);
}

/** The install at the root has served these, even if it put nothing in their own folder. */
function isWorkspaceMember({ path, files }: CopySite, project: string): boolean {
  const hasOwnLock = files.some((file) => dirname(file) === project && /lock(\.json|\.yaml)?$/.test(file));
  const manifest = join(path, "package.json");
  const isMonorepo =
    files.includes("pnpm-workspace.yaml") ||
    (existsSync(manifest) && readFileSync(manifest, "utf8").includes('"workspaces"'));
  return project !== "." && isMonorepo && !hasOwnLock;
}
