import { copyEnvironments } from "../checks/copy/link-dependencies.ts";
import { excerpt } from "../process/excerpt.ts";
import type { Outcome } from "../schema/events/lifecycle.ts";
import type { Worktree } from "../schema/events/snapshots.ts";
import type { RunState } from "../schema/fold/state.ts";
import type { Settings } from "../schema/settings/schema.ts";
import { messageOf, UsageError } from "../util/errors.ts";
import { plural, shellWord, someOf } from "../util/format.ts";
import { addWorktree, furnishWorktree, planWorktree, requireRepository } from "../workspace/worktree.ts";
import type { RunContext } from "./context.ts";

const SETUP = { seconds: 1800, outputBytes: 2000 };

/** Where a new goal will be pursued: for a batch's job, in a worktree that starts at `worktreeAt`. Nothing is checked out yet. */
export async function placeOf(
  here: string,
  id: string,
  settings: Settings,
  { worktreeAt, resultBranch }: { worktreeAt?: string; resultBranch?: string },
): Promise<{ workspace: string; worktree?: Worktree }> {
  if (settings.worktree || worktreeAt) {
    const { workspace, worktree } = await planWorktree(here, id, worktreeAt);
    return { workspace, worktree: { ...worktree, result_branch: resultBranch } };
  }
  if (settings.commit) requireRepository(here, "--commit");
  return { workspace: here };
}

/** Checks out the run's worktree, if it has one. Until the first snapshot it holds no work, and can be made anew. */
export async function openWorktree({ worktree, startTree }: RunState): Promise<void> {
  if (!worktree || startTree !== null) return;
  try {
    await addWorktree(worktree);
  } catch (error) {
    throw new UsageError(`The worktree could not be made: ${messageOf(error)}`);
  }
}

/** Gives a new worktree what the checks need and no commit holds. */
export async function setUpWorktree({ journal, shell, workspace, pausing }: RunContext): Promise<void> {
  const { worktree, startTree, hasMoved, goal } = journal.state;
  if (!worktree || (startTree !== null && !hasMoved)) return;
  const uncommitted = await furnishWorktree(worktree, { packages: goal?.setup === undefined });
  if (uncommitted.length > 0) {
    const message = `The worktree starts from a commit, so it lacks your uncommitted work: ${someOf(uncommitted)}.`;
    journal.record({ type: "run.warned", message });
  }
  if (goal?.setup === undefined) return copyEnvironments({ workspace: worktree.origin, path: workspace });

  const command = { line: goal.setup, cwd: workspace, timeoutSeconds: SETUP.seconds, signal: pausing };
  const { exitCode, output } = await shell.run({ ...command, purpose: "check" });
  pausing.throwIfAborted();
  if (exitCode === 0) return;
  const message = `The goal's setup, ${goal.setup}, failed in the new worktree:\n${excerpt(output.trim(), SETUP.outputBytes)}`;
  // The work so far may have broken it, and more work can fix it.
  if (!hasMoved)
    throw new UsageError(
      `${message}\nFix it${journal.state.settings.worktree ? ", or drop --worktree" : ""}.`,
    );
  journal.record({ type: "run.warned", message });
}

/** An ending that also says where a worktree's work is, and how to take it. */
export function withWorktree(
  { worktree, commits, workspace, ...state }: RunState,
  outcome: Outcome,
  { reason, next }: { reason: string; next: string },
): { reason: string; next: string } {
  if (!worktree) return { reason, next };
  if (worktree.result_branch && outcome === "done")
    return {
      reason: `${reason}\nThe batch puts the result on the branch ${worktree.result_branch}.`,
      next: `git merge ${shellWord(worktree.result_branch)}`,
    };
  const branch = state.branch ?? worktree.branch;
  const merge = `git merge ${shellWord(branch)}`;
  const has = `The branch ${branch} has ${commits.count > 0 ? plural(commits.count, "new commit") : "no new commit"}`;
  if (outcome !== "done")
    return {
      reason: `${reason}\nThe files are in ${workspace}. ${has}${commits.count > 0 ? `: ${merge}` : "."}`,
      next,
    };
  const remove = `git worktree remove --force ${shellWord(worktree.root)}`;
  return {
    reason: `${reason}\n${has}. To remove its folder when you no longer need it: ${remove}`,
    next: commits.count > 0 ? merge : next,
  };
}
