import { dirname } from "node:path";
import type { RunState } from "../../schema/fold/state.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { messageOf } from "../../util/errors.ts";
import { oneLine, someOf } from "../../util/format.ts";
import type { Work } from "../commits/draft.ts";
import { Committer } from "../commits.ts";
import type { Snapshots } from "../snapshots.ts";
import { withoutRunsChanges } from "./authorship.ts";
import { holdBranch } from "./branch.ts";
import { type CommitMessage, commitMessage, messageFor } from "./commit-message.ts";
import { snapshotsOf } from "./files.ts";
import { historySince, type Moment } from "./history.ts";
import { familyOf } from "./outputs.ts";
import type { StoredRun } from "./stored-run.ts";

export interface RoundCommit extends CommitMessage {
  tree: string;
}

/**
 * Commits what the run has changed since its last commit, if it was asked to commit and there is anything.
 * A failure is only a warning: the work is in the files, and the next commit takes it along.
 */
export async function commitRound(run: StoredRun, round: RoundCommit): Promise<void> {
  const { tree } = round;
  const { journal } = run;
  const { settings, worktree, startTree, attempt } = journal.state;
  if (!(settings.commit || worktree) || startTree === null || attempt) return;
  await withCommitter(run, async (committer) => {
    await settle(run, committer);
    const work = await workUpTo(tree, journal.state, run.snapshots);
    const { commit, leftOut } = await committer.write(work, messageFor(journal.state, round));
    if (work.uncertain.length > 0) {
      const message = `Not committed, because a check, a background job or you may have made them: changes to ${someOf(work.uncertain)}.`;
      journal.record({ type: "run.warned", message });
    }
    if (leftOut.length > 0) {
      const message = `Changed but not committed, being mixed with your uncommitted work or inside another repository: ${someOf(leftOut)}.`;
      journal.record({ type: "run.warned", message });
    }
    if (!commit) return;
    journal.record({ type: "commit.started", commit, tree, left_out: leftOut });
    await committer.advance(commit);
    await settle(run, committer);
  });
}

/** Settles the commit that the journal says has begun, if there is one. */
export async function finishCommit(run: StoredRun): Promise<void> {
  if (run.journal.state.commits.pending) await withCommitter(run, (committer) => settle(run, committer));
}

/**
 * For a run that has ended: a commit with what `tree` has and HEAD lacks, since a commit that failed was only
 * a warning. Nothing points to it. `leftOut` is what no commit of the whole run could take.
 */
export async function uncommittedWork(
  folder: RunFolder,
  state: RunState,
  tree: string,
): Promise<{ commit?: string; leftOut: string[] }> {
  const { commits, startTree } = state;
  if (tree === (commits.tree ?? startTree)) return { leftOut: commits.leftOut };
  const snapshots = snapshotsOf(state);
  const committer = new Committer(state.workspace, snapshots, folder.file("commit"));
  try {
    const work = await workUpTo(tree, state, snapshots);
    const { commit, leftOut } = await committer.write(work, messageFor(state, commitMessage(state)));
    return { commit, leftOut: [...commits.leftOut, ...leftOut] };
  } finally {
    committer.close();
  }
}

/** What the run has changed, from its last commit up to `tree`. */
export async function workUpTo(
  tree: string,
  state: RunState,
  snapshots: Snapshots,
): Promise<Work & { uncertain: string[] }> {
  const { commits, byproducts } = state;
  const startTree = state.startTree ?? tree;
  const since = { tree: commits.tree ?? startTree, seq: commits.seq };
  const { tree: from, mixed, uncertain } = await withoutRunsChanges(state, snapshots, since, tree);
  // What the checks make, such as a coverage report, is nobody's work, even when the model runs them itself.
  const original = new Set(byproducts.length > 0 ? await snapshots.list(startTree) : []);
  const made = byproducts.filter((path) => !original.has(path));
  const folders = new Set(["", ...original].map(dirname));
  const families = new Set(made.filter((path) => !folders.has(dirname(path))).map(familyOf));
  const alike = families.size > 0 ? await snapshots.changes(from, tree) : [];
  const isAlone = state.worktree !== null;
  return {
    from: isAlone
      ? await snapshots.graft(from, since.tree, [...mixed, ...(await changedByHand(state, snapshots, since))])
      : from,
    to: tree,
    mixed: isAlone ? [] : mixed,
    uncertain,
    skipped: [
      ...commits.leftOut,
      ...made,
      ...alike.map(({ path }) => path).filter((path) => families.has(familyOf(path))),
    ],
    isAlone,
  };
}

/** A worktree's branch is the run's result, so it must be all that was proven. With `commit` the user says otherwise. */
async function changedByHand(state: RunState, snapshots: Snapshots, since: Moment): Promise<string[]> {
  if (state.settings.commit) return [];
  const steps = historySince(state, since).steps.filter(({ by }) => by === "user");
  const changes = await Promise.all(steps.map(({ from, to }) => snapshots.changes(from, to)));
  return changes.flat().map(({ path }) => path);
}

/** Gives the index the commit that has begun, if HEAD has reached it, and records how it went. */
export async function settle({ journal }: StoredRun, committer: Committer): Promise<void> {
  const commit = journal.state.commits.pending?.commit;
  if (!commit) return;
  if (!(await committer.isReached(commit))) return journal.record({ type: "commit.dropped" });
  await committer.stage(commit);
  journal.record({ type: "commit.finished", commit, subject: await committer.subjectOf(commit) });
}

async function withCommitter(run: StoredRun, work: (committer: Committer) => Promise<void>): Promise<void> {
  const { journal, snapshots } = run;
  await holdBranch(run);
  let committer: Committer | undefined;
  try {
    committer = new Committer(journal.state.workspace, snapshots, journal.folder.file("commit"));
    await work(committer);
  } catch (error) {
    journal.record({
      type: "run.warned",
      message: `The commit was not completed: ${oneLine(messageOf(error), 300)}`,
    });
  } finally {
    committer?.close();
  }
}
