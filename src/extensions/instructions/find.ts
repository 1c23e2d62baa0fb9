import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { configFolder } from "../../util/folders.ts";
import { isInside } from "../../workspace/paths.ts";
import { claudeFolder, codexFolder, foldersDown, projectOwner } from "../place.ts";
import { entriesOf, isFolder, named, type Owner, shownPath } from "../source.ts";
import { type ReadOptions, readReviewed } from "../trust/reviewed.ts";

export interface Instructions {
  /** The file, as it is shown. */
  name: string;
  text: string;
  /** Who gives them, or for what: the words before the name in their heading. */
  title: string;
}

/** Folders that hold other people's code, or no code. */
export const FOREIGN_FOLDERS = [".git", ".claude", ".untildone", "node_modules", ".venv", "site-packages"];

/** Of these, a folder's first that says anything counts. */
const NAMES = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"];
const MAX_HOPS = 5;
const IMPORT = /(?<=^|\s)@([\w.~/-]*[\w/])/g;
const CODE = /^[ \t]*(```|~~~).*?^[ \t]*\1|`[^`\n]*`/gms;

/** The user's own, and then the project's from its root down to the workspace. */
export function startingInstructions(workspace: string, reading: ReadOptions): Instructions[] {
  const owner = projectOwner(workspace);
  const folders = [configFolder(), join(homedir(), ".agents"), codexFolder(), claudeFolder()];
  const own = firstWithText({}, folders.flatMap(candidatesIn), reading);
  const projects = foldersDown(owner.project.root, workspace).flatMap((folder) =>
    instructionsIn(owner, folder, reading),
  );
  return [...own, ...projects].filter(
    ({ text }, at, all) => all.findIndex((other) => other.text === text) === at,
  );
}

export function instructionsIn(owner: Owner, folder: string, reading: ReadOptions): Instructions[] {
  const claude = folder === homedir() ? undefined : named(entriesOf(join(folder, ".claude")), "CLAUDE.md");
  const local = named(entriesOf(folder), "CLAUDE.local.md");
  return [
    ...firstWithText(owner, [...candidatesIn(folder), ...(claude ? [claude] : [])], reading),
    ...(local ? withImports(owner, local, reading) : []),
  ];
}

export function titleOf({ project }: Owner): string {
  return project ? "The project's instructions" : "The user's instructions";
}

function candidatesIn(folder: string): string[] {
  const entries = entriesOf(folder);
  return NAMES.flatMap((name) => named(entries, name) ?? []);
}

function firstWithText(owner: Owner, paths: readonly string[], reading: ReadOptions): Instructions[] {
  for (const path of paths) {
    const found = withImports(owner, path, reading);
    if (found.length > 0) return found;
  }
  return [];
}

/** A file, and after it those that it names as `@path`. */
function withImports(
  owner: Owner,
  path: string,
  reading: ReadOptions,
  seen = new Set<string>(),
  hops = 0,
): Instructions[] {
  const real = existsSync(path) ? realpathSync(path) : path;
  if (seen.has(real)) return [];
  seen.add(real);
  const text = readReviewed(owner, path, reading)?.trimEnd();
  if (!text) return [];
  const imported = hops < MAX_HOPS ? importsOf(owner, path, text, reading) : [];
  return [
    { name: shownPath(owner, path), text, title: titleOf(owner) },
    ...imported.flatMap((file) => withImports(owner, file, reading, seen, hops + 1)),
  ];
}

function importsOf(owner: Owner, path: string, text: string, { warn }: ReadOptions): string[] {
  const prose = text.replace(CODE, (code) => code.replace(/[^\n]/g, "-"));
  return [...prose.matchAll(IMPORT)].flatMap(({ 1: typed = "", index }) => {
    const file = resolve(dirname(path), typed.replace(/^~(?=\/)/, homedir));
    const at = `${shownPath(owner, path)}:${prose.slice(0, index).split("\n").length}: @${typed}`;
    if (!existsSync(file) || isFolder(file)) {
      // Any other word is likely a person or a package.
      if (/\.md$/i.test(typed)) warn(`${at} does not exist. Fix the path, or put it in backticks.`);
      return [];
    }
    const root = owner.project?.root;
    if (!root || (isInside(root, file) && !isInside(join(root, ".git"), file))) return file;
    warn(`${at} is outside the project's files, so it is not read. Put a copy in the project.`);
    return [];
  });
}
