import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../config/errors.ts";
import { oneLine, someOf } from "../config/format.ts";
import { Committer } from "../workspace/commits.ts";
import { holdBranch } from "./branch.ts";
import type { StoredRun } from "./run.ts";

export interface RoundCommit {
  tree: string;
  subject: string;
  body: string;
}

/**
 * Commits what the run has changed since its last commit, if it was asked to commit and there is anything.
 * A failure is only a warning: the work is in the files, and the next commit takes it along.
 */
export async function commitRound(run: StoredRun, { tree, subject, body }: RoundCommit): Promise<void> {
  const { journal } = run;
  const { id, settings, worktree, startTree } = journal.state;
  if (!(settings.commit || worktree) || startTree === null) return;
  await withCommitter(run, async (committer) => {
    await settle(run, committer);
    const { tree: from, usersEdits, leftOut: mixed } = journal.state.commits;
    const skipped = [...mixed, ...(await newByproducts(run, startTree))];
    const isAlone = worktree !== null;
    const work = {
      from: from ?? startTree,
      to: tree,
      usersEdits: isAlone ? [] : usersEdits,
      skipped,
      isAlone,
    };
    const parts = [oneLine(printable(subject)), printable(body).trim(), `Untildone-Run: ${id}\n`];
    const { commit, leftOut } = await committer.write(work, parts.filter(Boolean).join("\n\n"));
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

/** Files that the checks make themselves, such as a coverage report, are nobody's work. */
async function newByproducts({ journal, snapshots }: StoredRun, startTree: string): Promise<string[]> {
  const { byproducts } = journal.state;
  const original = new Set(byproducts.length > 0 ? await snapshots.list(startTree) : []);
  return byproducts.filter((path) => !original.has(path));
}

async function settle({ journal }: StoredRun, committer: Committer): Promise<void> {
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

/** A message holds words from commands and models, and `git log` prints it to a terminal. */
function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}
