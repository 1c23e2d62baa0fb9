import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { Warn } from "../store/warn.ts";
import { UsageError } from "../util/errors.ts";
import { refusePlantedLink } from "../util/planted-link.ts";
import { readTypedFile } from "../util/typed-file.ts";

/** Who brought a file, which decides how far it is trusted. */
export interface Owner {
  /** Set for what came with the project: no link may lead out of `root`, and paths are shown from `workspace`. */
  project?: { root: string; workspace: string };
}

/** One origin of extensions, and where it would keep each kind. The paths need not exist. */
export interface Source extends Owner {
  kind: "user" | "project" | "plugin";
  name: string;
  root: string;
  /** Folders, the one that wins a name first. */
  skills: string[];
  commands: string[];
  goals: string[];
  /** Files that may declare hooks, and MCP servers. */
  hooks: string[];
  mcp: string[];
}

export function shownPath({ project }: Owner, path: string): string {
  return project ? relative(project.workspace, path) : path;
}

export function readOwned(owner: Owner, path: string): string {
  if (owner.project) refusePlantedLink(owner.project.root, relative(owner.project.root, path));
  return readTypedFile(path, shownPath(owner, path));
}

/** A broken extension costs a warning, and never the run. */
export function orWarn<T>(warn: Warn, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    warn(error.message);
    return undefined;
  }
}

/** In a fixed order, so that the prompt is the same each time. What is hidden or cannot be listed is left out. */
export function entriesOf(folder: string): string[] {
  try {
    const names = isFolder(folder) ? readdirSync(folder) : [];
    return names
      .filter((name) => !name.startsWith(".") && name !== "node_modules")
      .sort()
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** The entry with this name in any letter case, as a Mac or Windows would find it. */
export function named(entries: readonly string[], name: string): string | undefined {
  const alike = entries.filter((path) => basename(path).toLowerCase() === name.toLowerCase());
  return alike.find((path) => basename(path) === name) ?? alike[0];
}

/** The files in a folder and in its folders. The depth ends a loop of links. */
export function filesUnder(folder: string, depth = 4): string[] {
  return entriesOf(folder).flatMap((path) => {
    if (!isFolder(path)) return path;
    return depth > 0 ? filesUnder(path, depth - 1) : [];
  });
}

/** `place` is a folder, or in a plugin's manifest perhaps one file. A README is for people. */
export function markdownAt(place: string): string[] {
  const files = existsSync(place) && !isFolder(place) ? [place] : filesUnder(place);
  return files.filter((path) => /(?<!\/readme)\.md$/i.test(path));
}

/** Of those with the same name, the first. */
export function firstOfEach<Named extends { name: string }>(all: readonly Named[]): Named[] {
  return all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at);
}

/** A name that can be typed after a slash. A plugin's own name comes first. */
export function nameIn({ kind, name }: Source, ...parts: string[]): string {
  return [...(kind === "plugin" ? [name] : []), ...parts]
    .map((part) =>
      part
        .normalize()
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_:-]+/gu, "-"),
    )
    .join(":");
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}
