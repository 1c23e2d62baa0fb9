import { existsSync, lstatSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CACHE, namesIn } from "../../checks/copy/start.ts";
import { shellWord } from "../../util/format.ts";

/** By the name of a folder of dependencies: the command that fills it, by a file that lies beside it. */
const INSTALLERS: [folder: RegExp, commands: Record<string, string>][] = [
  [
    /^node_modules$/,
    {
      "pnpm-lock.yaml": "pnpm install",
      "yarn.lock": "yarn install",
      "bun.lock": "bun install",
      "package-lock.json": "npm ci",
      "package.json": "npm install",
    },
  ],
  [
    /^\.?venv$/,
    {
      "uv.lock": "uv sync",
      "poetry.lock": "poetry sync",
      "requirements.txt": "pip install -r requirements.txt",
      "pyproject.toml": "pip install -e .",
    },
  ],
  [/^vendor$/, { "composer.json": "composer install", Gemfile: "bundle install", "go.mod": "go mod vendor" }],
];

export interface IgnoredChange {
  path: string;
  /** The command that installs it anew, if it holds dependencies. */
  reinstall?: string;
}

/** The ignored folders in which something has changed since that time. No snapshot holds them. */
export function ignoredChanges(
  workspace: string,
  ignored: readonly string[],
  since: number,
): IgnoredChange[] {
  return ignored
    .filter((path) => path.endsWith("/") && hasChanged(join(workspace, path), since))
    .map((path) => ({ path, reinstall: installerOf(workspace, path) }));
}

/** A folder's own time is passed over, since a cache that is made in it sets that too. */
function hasChanged(folder: string, since: number): boolean {
  if (CACHE.test(basename(folder))) return false;
  if (!existsSync(folder)) return true;
  const names = namesIn(folder);
  if (!names.some((name) => CACHE.test(name)) && lstatSync(folder).ctimeMs > since) return true;
  return names.some((name) => {
    const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
    if (stats?.isDirectory()) return hasChanged(join(folder, name), since);
    return !CACHE.test(name) && (stats?.ctimeMs ?? 0) > since;
  });
}

function installerOf(workspace: string, path: string): string | undefined {
  const project = dirname(path);
  const [, commands = {}] = INSTALLERS.find(([folder]) => folder.test(basename(path))) ?? [];
  const [, command] =
    Object.entries(commands).find(([file]) => existsSync(join(workspace, project, file))) ?? [];
  return command && (project === "." ? command : `cd ${shellWord(project)} && ${command}`);
}
