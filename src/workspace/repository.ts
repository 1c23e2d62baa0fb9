import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";

/** Where a repository of the user's keeps things. Found without starting git. */
export interface Repository {
  /** The top of its working tree. */
  root: string;
  /** Holds HEAD and the index. */
  gitDir: string;
  /** Holds the objects and refs. It differs from `gitDir` in a linked worktree. */
  commonDir: string;
}

/** The repository that `folder` is in, if any. */
export function repositoryAround(folder: string): Repository | undefined {
  return repositoryAt(folder) ?? (dirname(folder) === folder ? undefined : repositoryAround(dirname(folder)));
}

/** The repository whose top is `root`, if any. */
export function repositoryAt(root: string): Repository | undefined {
  const dotGit = join(root, ".git");
  const gitDir = resolve(root, textOf(dotGit).match(/^gitdir: (.+)/)?.[1] ?? dotGit);
  if (!existsSync(join(gitDir, "HEAD"))) return undefined;
  return { root, gitDir, commonDir: resolve(gitDir, textOf(join(gitDir, "commondir")).trim()) };
}

/** The way from the repository's top down to `folder`: empty, or ending in "/". */
export function prefixOf({ root }: Repository, folder: string): string {
  return relative(root, folder).replace(/.$/s, "$&/");
}

/** As git reads its small files: one that is absent, unreadable or no plain file says nothing. */
export function textOf(path: string | Buffer): string {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}
