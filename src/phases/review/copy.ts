import { existsSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { quote, runIn } from "../../checks/copy/site.ts";
import type { Place } from "../../checks/run-check.ts";
import { REVIEW_THREAD } from "../../schema/events/review.ts";
import type { CommandOptions } from "../../tools/tool.ts";
import { isInside } from "../../workspace/paths.ts";
import { protectionOf } from "../checking/protect.ts";
import { inCopy } from "../checking/run-checks.ts";
import type { RunContext } from "../context.ts";
import { hiddenPaths } from "../permissions/sandbox-policy.ts";

/** Where a reviewer works. */
export interface ReviewCopy {
  workspace: string;
  commandOptions: CommandOptions;
  /** Whether a path of the workspace belongs to a hidden check, and so is not in the copy. */
  isHidden(path: string): boolean;
}

/** Does `work` in a copy of `tree`. Afterwards the copy is gone, and so is all that the reviewer started. */
export async function inReviewCopy<T>(
  run: RunContext,
  tree: string,
  work: (copy: ReviewCopy) => Promise<T>,
): Promise<T> {
  const { journal, shell } = run;
  return inCopyWithoutHidden(run, tree, async ({ cwd, env }, hidden) => {
    // A job has the id of the call that started it.
    const calls: string[] = [];
    const unsubscribe = journal.subscribe((event) => {
      if (event.type === "tool.started" && event.thread === REVIEW_THREAD) calls.push(event.output);
    });
    try {
      return await work({
        workspace: cwd,
        commandOptions: { env, grant: { onlyReads: true }, takesChildren: true },
        isHidden: (path) => hidden.some((secret) => isInside(join(cwd, secret), join(cwd, path))),
      });
    } finally {
      unsubscribe();
      await Promise.all(calls.map((id) => shell.job(id)?.stop()));
    }
  });
}

/** For any command whose output a reviewer reads. `work` is given the paths that were left out. */
export async function inCopyWithoutHidden<T>(
  run: RunContext,
  tree: string,
  work: (place: Place, hidden: string[]) => Promise<T>,
): Promise<T> {
  const { journal, workspace } = run;
  const judges = [...((await protectionOf(run))?.hidden ?? [])].map((path) => join(workspace, path));
  const hidden = [...hiddenPaths(journal.state), ...judges]
    .filter((path) => path !== workspace && isInside(workspace, path))
    .map((path) => relative(workspace, path));

  return inCopy(run, tree, run.working, async (place) => {
    for (const path of hidden) rmSync(join(place.cwd, path), { recursive: true, force: true });
    await hideRemoval(place, hidden);
    return work(place, hidden);
  });
}

/** Otherwise `git diff` would print each removed file in full. The copy's setup has run, so git runs in the sandbox. */
async function hideRemoval({ cwd, env, shell, signal }: Place, paths: string[]): Promise<void> {
  if (paths.length === 0 || !existsSync(join(cwd, ".git"))) return;
  const tracked = `git --literal-pathspecs ls-files -z -- ${paths.map(quote).join(" ")}`;
  await runIn({ path: cwd, env, shell, signal }, `${tracked} | git update-index --skip-worktree -z --stdin`);
}
