import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import * as z from "zod";
import type { Warn } from "../store/warn.ts";
import { readTypedFile } from "../util/typed-file.ts";
import { parseYaml } from "../util/yaml/document.ts";
import { isInside } from "../workspace/paths.ts";
import { claudeFolder, originOf, type Place } from "./place.ts";
import { isFolder, type Owner, orWarn, readOwned, type Source, shownPath } from "./source.ts";

const MANIFESTS = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json", "plugin.json"];

const Inside = z
  .string()
  .refine((path) => isInside("/plugin", resolve("/plugin", path)), "must be a path inside the plugin");
/** A part is the path of a file or folder, or stands in the manifest itself. */
const Part = z.union([Inside, z.looseObject({})]);
const Parts = z.preprocess((value) => [value].flat(), z.array(Part)).optional();
const Manifest = z.looseObject({
  name: z
    .string()
    .regex(/^[\w.-]+$/, "use only letters, digits, dots and dashes")
    .optional(),
  skills: Parts,
  commands: Parts,
  goals: Parts,
  hooks: Parts,
  mcpServers: Parts,
});

const Install = z.looseObject({ installPath: z.string(), projectPath: z.string().optional() });
const Registry = z.looseObject({
  plugins: z
    .record(
      z.string(),
      z.preprocess((value) => [value].flat(), z.array(Install)),
    )
    .default({}),
});
const Switches = z.looseObject({ enabledPlugins: z.record(z.string(), z.unknown()).default({}) });

interface Bundle {
  root: string;
  /** For a folder that is not named after its plugin. */
  name?: string;
}

/** A folder in Claude Code's layout, plus `goals/`. The manifest is optional, and its paths add to the usual ones. */
export function readPlugin(
  { owner, root, name = basename(root) }: Bundle & { owner: Owner },
  warn: Warn,
): Source | undefined {
  const file = MANIFESTS.map((path) => join(root, path)).find((path) => existsSync(path));
  const manifest = file
    ? orWarn(warn, () => parseYaml(readOwned(owner, file), Manifest, { file: shownPath(owner, file) }))
    : {};
  if (!manifest) return undefined;
  const paths = (usual: string, parts: z.output<typeof Parts> = []): string[] => [
    ...new Set(
      [usual, ...parts].flatMap((part) => (typeof part === "string" ? resolve(root, part) : (file ?? []))),
    ),
  ];
  return {
    kind: "plugin",
    name: manifest.name ?? name,
    root,
    project: owner.project,
    skills: paths("skills", manifest.skills),
    commands: paths("commands", manifest.commands),
    goals: paths("goals", manifest.goals),
    hooks: paths("hooks/hooks.json", manifest.hooks),
    mcp: paths(".mcp.json", manifest.mcpServers),
  };
}

/** What the user has installed in Claude Code, for every project or for this one, and has not switched off. */
export function installedPlugins(registry: string, place: Place, warn: Warn): Bundle[] {
  const read = <Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> | undefined =>
    existsSync(file) ? orWarn(warn, () => parseYaml(readTypedFile(file), schema, { file })) : undefined;
  const switches = (...files: string[]): Record<string, unknown> =>
    Object.assign({}, ...files.map((file) => read(file, Switches)?.enabledPlugins));
  const origin = originOf(place);
  const users = switches(join(claudeFolder(), "settings.json"));
  const projects = switches(
    ...["settings", "settings.local"].map((name) => join(origin, `.claude/${name}.json`)),
  );

  return Object.entries(read(registry, Registry)?.plugins ?? {}).flatMap(([id, installs]) => {
    const forHere = installs.find(({ projectPath }) => projectPath === origin);
    const root = (forHere ?? installs.find(({ projectPath }) => !projectPath))?.installPath;
    // A project can switch on only what the user installed for it, and can switch off nothing of the user's.
    const isOn = users[id] || (forHere && projects[id]);
    return root && isOn && isFolder(root) ? { root, name: id.replace(/@.*/, "") } : [];
  });
}
