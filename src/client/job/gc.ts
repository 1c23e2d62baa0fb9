import { readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../../util/errors.ts";
import { Git } from "../../workspace/git.ts";
import { inTurnAt } from "../../workspace/worktree.ts";
import { clonesFolder } from "./repository.ts";

/** A job that has just brought a clone up to date has no worktree in it yet. */
const STARTING_SECONDS = 3600;

export interface GcOptions {
  olderThanSeconds: number;
  dryRun: boolean;
}

/** Removes the clones that jobs no longer use. Gives their paths. */
export async function collectClones(options: GcOptions): Promise<string[]> {
  const removed: string[] = [];
  for (const clone of inside(clonesFolder()).flatMap(inside))
    if (await inTurnAt(clone, () => collectClone(clone, options))) removed.push(clone);
  return removed;
}

async function collectClone(clone: string, { olderThanSeconds, dryRun }: GcOptions): Promise<boolean> {
  const gitDir = join(clone, ".git");
  if (!isIdle(gitDir, Math.max(olderThanSeconds, STARTING_SECONDS))) return false;
  if (inside(join(gitDir, "worktrees")).length > 0) return false;
  const unpushed = ["rev-list", "--max-count=1", "--branches=untildone", "--not", "--remotes"];
  if ((await new Git(clone, { GIT_DIR: gitDir }).ask(unpushed)) !== "") return false;
  if (dryRun) return true;
  // In one step, so that a kill leaves nothing that passes for a clone.
  rmSync(`${clone}.draft`, { recursive: true, force: true });
  renameSync(clone, `${clone}.draft`);
  rmSync(`${clone}.draft`, { recursive: true, force: true });
  return true;
}

export function isIdle(path: string, seconds: number): boolean {
  const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  return changed !== undefined && Date.now() - changed >= seconds * 1000;
}

function inside(folder: string): string[] {
  const entries = unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
}
