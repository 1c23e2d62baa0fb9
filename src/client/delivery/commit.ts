import { RunFolder } from "../../store/run-folder.ts";
import { branchesClash } from "../../util/branch-names.ts";
import { UsageError } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";
import { branchOf } from "../../workspace/branch.ts";
import type { Work } from "../../workspace/commits/draft.ts";
import { inRepositoryStyle } from "../../workspace/commits/style.ts";
import { Committer } from "../../workspace/commits.ts";
import { Git } from "../../workspace/git.ts";
import { followBranch } from "../../workspace/tracking/branch.ts";
import {
  type CommitMessage,
  commitMessage,
  messageFor,
  subjectFor,
} from "../../workspace/tracking/commit-message.ts";
import { settle, workUpTo } from "../../workspace/tracking/commits.ts";
import type { StoredRun } from "../../workspace/tracking/stored-run.ts";
import { holdRun } from "../stored/hold.ts";
import { publicRedactorFor } from "../stored/redact.ts";
import { changingTurns } from "./turns.ts";

export interface CommitOptions {
  /** A new branch from HEAD, to which the workspace switches. */
  branch?: string;
  message?: string;
}

export interface Committed {
  /** Null if there was nothing to commit. */
  commit: string | null;
  subject: string | null;
  branch: string | null;
  files: string[];
  /** Files whose changes are not, or may not be, the run's alone. */
  left_out: string[];
}

/** Commits what a run has changed since its last commit, and nothing else, with the user's hooks and signing. */
export function commitRun(id: string, { branch, message }: CommitOptions = {}): Promise<Committed> {
  return withCommitter(id, async (run, committer) => {
    const { journal } = run;
    const { workspace, tree } = journal.state;
    const git = new Git(workspace);
    if (branch !== undefined) await checkNewBranch(git, branch);
    await followBranch(run);
    await settle(run, committer);

    const work = await stillOnDisk(run, await workUpTo(tree ?? "", journal.state, run.snapshots));
    const text = messageFor(journal.state, message === undefined ? await describeWork(run) : parted(message));
    const { commit, leftOut } = await committer.commitAsUser(work, text, branch);
    const left_out = [...new Set([...leftOut, ...work.uncertain])];
    if (!commit)
      return {
        commit: null,
        subject: null,
        branch: (await branchOf(workspace)) ?? null,
        files: [],
        left_out,
      };

    if (branch !== undefined) journal.record({ type: "branch.adopted", branch });
    journal.record({ type: "commit.started", commit, tree: work.to, left_out: leftOut });
    await settle(run, committer);
    const files = await git.text([
      "diff-tree",
      "-r",
      "-z",
      "--root",
      "--no-commit-id",
      "--name-only",
      commit,
    ]);
    return {
      commit,
      subject: await committer.subjectOf(commit),
      branch: (await branchOf(workspace)) ?? null,
      files: files.split("\0").filter(Boolean),
      left_out,
    };
  });
}

/** Holds a run that has changed files in a repository. Throws a `UsageError` for any other. */
export function withCommitter<T>(
  id: string,
  work: (run: StoredRun, committer: Committer) => Promise<T>,
): Promise<T> {
  return holdRun(new RunFolder(id), async (run) => {
    const { state, folder } = run.journal;
    if (state.startTree === null) throw new UsageError(`Run ${id} changed no file.`);
    if (!run.snapshots.start.gitDir)
      throw new UsageError(
        `Run ${id} started outside a git repository, so its changes cannot be committed for you. See them with: untildone diff ${id}`,
      );
    const committer = new Committer(state.workspace, run.snapshots, folder.file("commit"));
    return work(run, committer).finally(() => committer.close());
  });
}

/** What was asked for and how the checks went, in the repository's style, and fit to be published. */
export async function describeWork({ journal: { state, folder } }: StoredRun): Promise<CommitMessage> {
  const redact = await publicRedactorFor(state);
  const requests = (): string[] =>
    changingTurns(folder).flatMap(({ seq, request }) =>
      seq > state.commits.seq && request ? redact(request) : [],
    );
  const [first = "Change files", ...later] = state.goal ? [redact(state.goal.objective)] : requests();
  const body = state.goal
    ? redact(commitMessage(state).body)
    : later.map((request) => `- ${oneLine(request, 200)}`).join("\n");
  return { subject: await inRepositoryStyle(new Git(state.workspace), subjectFor(first)), body };
}

/** Leaves out the files that the user has put back since the run ended. */
async function stillOnDisk<W extends Work>({ snapshots }: StoredRun, work: W): Promise<W> {
  const now = await snapshots.peek();
  const [made, left] = await Promise.all([
    snapshots.changes(work.from, work.to),
    snapshots.changes(work.from, now),
  ]);
  const remaining = new Set(left.map(({ path }) => path));
  const discarded = made.map(({ path }) => path).filter((path) => !remaining.has(path));
  return { ...work, skipped: [...work.skipped, ...discarded] };
}

async function checkNewBranch(git: Git, branch: string): Promise<void> {
  if (!(await git.isBranchName(branch)))
    throw new UsageError(`"${branch}" cannot be the name of a branch. Choose one such as fix/login.`);
  const taken = (await git.text(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]))
    .split("\n")
    .find((name) => branchesClash(name, branch));
  if (taken) throw new UsageError(`There is already a branch ${taken}. Choose another name.`);
}

function parted(message: string): CommitMessage {
  const [subject = "", ...body] = message.trim().split("\n");
  if (subject === "")
    throw new UsageError("The commit's message is empty. Give some words, or none to have one written.");
  return { subject, body: body.join("\n") };
}
