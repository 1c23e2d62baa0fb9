import { existsSync, rmSync } from "node:fs";
import { notices } from "../../agent/notices.ts";
import { tell } from "../../agent/tell.ts";
import { atRest } from "../../run/at-rest.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { loadRun } from "../../store/checkpoint.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { UsageError } from "../../util/errors.ts";
import { Git } from "../../workspace/git.ts";
import { repositoryAt } from "../../workspace/repository.ts";
import { writeStart } from "../../workspace/snapshots/start.ts";
import { snapshotsOf } from "../../workspace/tracking/files.ts";
import { addWorktree, removeWorktree, worktreeFolders } from "../../workspace/worktree.ts";
import { COMMITS } from "./archive.ts";
import type { JobRepository } from "./repository.ts";

/** Puts the commits that only this machine has into the run's folder. Gives the newest, if the run has a worktree here. */
export async function bundleCommits(
  folder: RunFolder,
  { origin }: JobRepository,
): Promise<string | undefined> {
  const { root } = worktreeFolders(origin, folder.id);
  if (!existsSync(root)) return undefined;
  const git = new Git(root);
  const ours = ["HEAD", "--not", "--remotes=origin"];
  const newest = await git.text(["rev-list", "--max-count=1", ...ours]);
  rmSync(folder.file(COMMITS), { force: true });
  if (newest) await git.text(["bundle", "create", "--quiet", folder.file(COMMITS), ...ours]);
  return git.text(["rev-parse", "HEAD"]);
}

/** Makes a worktree anew that the user has removed, as the ending of a run tells them they may. */
export async function moveBackIn(
  folder: RunFolder,
  repository: JobRepository,
  state: RunState,
): Promise<void> {
  const { worktree, startTree, commits, branch } = state;
  if (!worktree || startTree === null || existsSync(worktree.root)) return;
  const head = await repository.find(`refs/heads/${branch}`);
  if (!head && commits.count > 0) {
    throw new UsageError(
      `The worktree and the branch of run ${folder.id} are gone. Take the job out of the file, or rename it to start anew.`,
    );
  }
  // Git may still list it.
  await removeWorktree(worktree);
  await moveIn(folder, repository, head);
}

/** Makes a worktree with the commits and files that the run had elsewhere, and records where it now is. */
export async function moveIn(folder: RunFolder, repository: JobRepository, head?: string): Promise<void> {
  const { state } = loadRun(folder);
  if (!state.worktree || !state.tree) throw new Error(`Run ${folder.id} came without its files.`);
  const { origin, git } = repository;
  const { root, workspace } = worktreeFolders(origin, folder.id);
  const worktree = { ...state.worktree, origin, root };
  if (existsSync(folder.file(COMMITS))) await git.text(["bundle", "unbundle", folder.file(COMMITS)]);
  await addWorktree({ ...worktree, base: await repository.require(head ?? worktree.base) });

  const snapshots = snapshotsOf({ ...state, workspace });
  writeStart(folder.snapshots, { ...snapshots.start, gitDir: repositoryAt(root)?.gitDir });
  await snapshots.restore(await snapshots.take(), state.tree);
  await atRest(folder, (journal) => {
    journal.record({ type: "run.moved", workspace, worktree });
    if (state.branch !== worktree.branch) journal.record({ type: "branch.adopted", branch: worktree.branch });
    if (state.ending?.outcome !== "done") tell(journal, notices.moved(workspace));
  });
}
