import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { PROJECT_FILES } from "../store/settings/file.ts";
import type { Warn } from "../store/warn.ts";
import { configFolder } from "../util/folders.ts";
import { claudeFolder, codexFolder, foldersDown, type Place, projectRoot } from "./place.ts";
import { entriesOf, isFolder, type Source } from "./source.ts";

const OTHER_AGENTS_HOOKS = [".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json"];

/** The one list of where extensions come from: the user, the project, and then each plugin. */
export async function sourcesOf(place: Place, warn: Warn = () => {}): Promise<Source[]> {
  const [user, project] = [userSource(), projectSource(place.workspace)];
  const bundles = (owner: Source, folders: string[]): { owner: Source; root: string }[] =>
    under(folders, "plugins")
      .flatMap(entriesOf)
      .filter(isFolder)
      .map((root) => ({ owner, root }));
  const found = [
    ...bundles(user, [configFolder(), join(homedir(), ".agents")]),
    ...bundles(project, agentFolders(place.workspace)),
  ];
  const registry = join(claudeFolder(), "plugins", "installed_plugins.json");
  if (found.length === 0 && !existsSync(registry)) return [user, project];

  const { installedPlugins, readPlugin } = await import("./plugins.ts");
  const installed = installedPlugins(registry, place, warn).map((plugin) => ({ owner: user, ...plugin }));
  return [user, project, ...[...found, ...installed].flatMap((plugin) => readPlugin(plugin, warn) ?? [])];
}

/** The order in which sources win a name: the project, the user, the plugins. */
export function nearestFirst(sources: readonly Source[]): Source[] {
  return sources.toSorted((a, b) => Number(b.kind === "project") - Number(a.kind === "project"));
}

function userSource(): Source {
  const folders = [configFolder(), join(homedir(), ".agents"), claudeFolder()];
  const settings = PROJECT_FILES.map((name) => join(configFolder(), name.replace(".untildone", "settings")));
  return {
    kind: "user",
    name: "user",
    root: configFolder(),
    skills: under([...folders, codexFolder()], "skills"),
    commands: [...under(folders, "commands"), join(codexFolder(), "prompts")],
    goals: [],
    hooks: [...settings, join(claudeFolder(), "settings.json"), join(codexFolder(), "hooks.json")],
    mcp: settings,
  };
}

function projectSource(workspace: string): Source {
  const root = projectRoot(workspace);
  const folders = foldersDown(root, workspace).toReversed().flatMap(agentFolders);
  const here = (names: readonly string[]): string[] => names.map((name) => join(workspace, name));
  const others = workspace === homedir() ? [] : OTHER_AGENTS_HOOKS;
  return {
    kind: "project",
    name: "project",
    root: workspace,
    project: { root, workspace },
    skills: under(folders, "skills"),
    commands: under(folders, "commands"),
    goals: [],
    hooks: here([...PROJECT_FILES, ...others]),
    mcp: here([...PROJECT_FILES, ".mcp.json"]),
  };
}

/** Those of the home folder are the user's, even when a run works there. */
function agentFolders(folder: string): string[] {
  return folder === homedir() ? [] : [join(folder, ".agents"), join(folder, ".claude")];
}

function under(folders: readonly string[], name: string): string[] {
  return folders.map((folder) => join(folder, name));
}
