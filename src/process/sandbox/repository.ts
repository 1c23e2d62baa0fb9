import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unlessMissing } from "../../util/errors.ts";
import { realPath } from "./policy.ts";
import { isWritable } from "./programs.ts";

/** What says which programs git starts, or where else it looks for that. */
const CONTROLS = ["hooks", "config", "config.worktree", "commondir", "gitdir"];
/** The members of a monorepo build into these, at its root. */
const SHARED_OUTPUT = ["node_modules", "target"];

export interface Repository {
  /** The workspace, or the folder above it that holds `.git`. */
  root: string;
  writable: string[];
  readOnly: string[];
}

/** The paths of the repository that the workspace is in, whether as its root, a subfolder or a linked worktree. */
export function repositoryOf(workspace: string): Repository {
  const folders = upFrom(workspace);
  const root = folders.find((folder) => existsSync(join(folder, ".git")));
  if (root === undefined) return { root: workspace, writable: [], readOnly: [] };
  const above = folders.slice(1, folders.indexOf(root) + 1);
  const dotGit = join(root, ".git");
  const { store, own } = storeOf(dotGit) ?? {};
  // A command could otherwise make the folder, and fill it.
  if (store && isWritable(store)) mkdirSync(join(store, "hooks"), { recursive: true });
  return {
    root,
    // The store is named even inside the workspace: as a mount point, it cannot be swapped for a copy.
    writable: [
      ...[store, own].filter((folder) => folder !== undefined),
      ...above.flatMap((folder) => SHARED_OUTPUT.map((name) => join(folder, name))),
    ],
    readOnly: [...(store === dotGit ? [] : [dotGit]), ...(store ? controlsOf(store, own) : [])],
  };
}

/**
 * A command may have written the `.git` file, so it counts only if what it names points back. `own` is a linked
 * worktree's folder in the store.
 */
function storeOf(dotGit: string): { store: string; own?: string } | undefined {
  const stats = lstatSync(dotGit);
  if (!stats.isFile()) return stats.isDirectory() ? { store: dotGit } : undefined;
  const folder = pointer(dotGit, /^gitdir: (.+)/);
  if (folder === undefined) return undefined;
  const main = dirname(dirname(folder));
  const isWorktree = basename(dirname(folder)) === "worktrees" && existsSync(join(main, "objects"));
  if (isWorktree)
    return pointer(join(folder, "gitdir")) === dotGit ? { store: main, own: folder } : undefined;
  const isSubmodule = pointer(join(folder, "config"), /^\s*worktree = (.+)/m) === dirname(dotGit);
  return isSubmodule ? { store: folder } : undefined;
}

/** A linked worktree gets the others as one folder, since those of a batch come and go while they are being mounted. */
function controlsOf(store: string, own: string | undefined): string[] {
  const foldersIn = (kind: string): string[] =>
    (unlessMissing(() => readdirSync(join(store, kind))) ?? []).map((name) => join(store, kind, name));
  const folders = [store, ...(own ? [own] : foldersIn("worktrees")), ...foldersIn("modules")];
  const controls = folders.flatMap((folder) => CONTROLS.map((name) => join(folder, name)));
  // Last, or its own controls would seem to be read-only already, and get no rule.
  return own ? [...controls, dirname(own)] : controls;
}

/** The path that a file of git's holds. */
function pointer(file: string, pattern = /^(.+)/): string | undefined {
  const path = pattern.exec(unlessMissing(() => readFileSync(file, "utf8")) ?? "")?.[1];
  return path && realPath(resolve(dirname(file), path));
}

function upFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder))];
}
