import { homedir } from "node:os";
import { join, relative, sep } from "node:path";
import { isInside } from "../workspace/paths.ts";
import { repositoryAround } from "../workspace/repository.ts";
import type { Owner } from "./source.ts";

/** Where a run works. A run's state is one. */
export interface Place {
  workspace: string;
  worktree?: { origin: string } | null;
  attempt?: { origin: string } | null;
}

/** The folder that the user started in, and so the one that they gave their trust to. */
export function originOf({ workspace, worktree, attempt }: Place): string {
  return (attempt ?? worktree)?.origin ?? workspace;
}

/** The same file in the folder that the user started in. A worktree lacks those that git does not track. */
export function atOrigin(place: Place, path: string): string {
  return isInside(place.workspace, path) ? join(originOf(place), relative(place.workspace, path)) : path;
}

/** The top of the repository, or the workspace where there is none. */
export function projectRoot(workspace: string): string {
  return repositoryAround(workspace)?.root ?? workspace;
}

export function projectOwner(workspace: string): Required<Owner> {
  return { project: { root: projectRoot(workspace), workspace } };
}

/** `top`, `bottom` and the folders between them, outermost first. */
export function foldersDown(top: string, bottom: string): string[] {
  const steps = relative(top, bottom).split(sep).filter(Boolean);
  return [top, ...steps.map((_, index) => join(top, ...steps.slice(0, index + 1)))];
}

export function claudeFolder(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
}

export function codexFolder(): string {
  return process.env.CODEX_HOME || join(homedir(), ".codex");
}

/** Where other agents keep skills beside their logins. Commands must be able to read these, to run a skill's scripts. */
export function skillFolders(): string[] {
  return [
    join(claudeFolder(), "skills"),
    join(claudeFolder(), "plugins", "cache"),
    join(codexFolder(), "skills"),
  ];
}
