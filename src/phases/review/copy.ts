import { rmSync } from "node:fs";
import { join, relative } from "node:path";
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
  const { journal, workspace, shell } = run;
  const judges = [...((await protectionOf(run))?.hidden ?? [])].map((path) => join(workspace, path));
  const hidden = [...hiddenPaths(journal.state), ...judges].filter(
    (path) => path !== workspace && isInside(workspace, path),
  );

  return inCopy(run, tree, run.working, async ({ cwd, env }) => {
    for (const path of hidden) rmSync(join(cwd, relative(workspace, path)), { recursive: true, force: true });
    // A job has the id of the call that started it.
    const calls: string[] = [];
    const unsubscribe = journal.subscribe((event) => {
      if (event.type === "tool.started" && event.thread === REVIEW_THREAD) calls.push(event.output);
    });
    try {
      return await work({
        workspace: cwd,
        commandOptions: { env, grant: { onlyReads: true }, takesChildren: true },
        isHidden: (path) => hidden.some((secret) => isInside(secret, join(workspace, path))),
      });
    } finally {
      unsubscribe();
      await Promise.all(calls.map((id) => shell.job(id)?.stop()));
    }
  });
}
