import type { Pushed } from "../../schema/events/delivery.ts";
import { NO_SNAPSHOTS } from "../../schema/fold/snapshots.ts";
import type { Journal } from "../../store/journal.ts";
import { readJournal } from "../../store/journal-reader.ts";
import { UsageError } from "../../util/errors.ts";
import { someOf } from "../../util/format.ts";
import { branchOf } from "../../workspace/branch.ts";
import type { Committer } from "../../workspace/commits.ts";
import type { Git } from "../../workspace/git.ts";
import type { Project } from "../../workspace/github/project.ts";
import { refsAt } from "../../workspace/remote-git.ts";
import { messageFor, RUN_TRAILER } from "../../workspace/tracking/commit-message.ts";
import { settle, workUpTo } from "../../workspace/tracking/commits.ts";
import type { StoredRun } from "../../workspace/tracking/stored-run.ts";
import { describeWork } from "./commit.ts";

/** A commit that is ready to be pushed. */
export interface Prepared extends Pushed {
  subject: string;
  /** Files whose changes are not the run's alone, and so are not in the commit. */
  leftOut: string[];
}

/**
 * Puts the run's work on top of what the remote has already, so that a push publishes nothing of the user's. It runs
 * no hook: the model may have written one, and here it would run with the user's login.
 */
export async function prepareBranch(
  run: StoredRun,
  committer: Committer,
  project: Project,
): Promise<Prepared> {
  const { journal, snapshots } = run;
  await settle(run, committer);
  const { state } = journal;
  const { git, defaultBranch } = project;
  const local = await git.ask(["rev-parse", "--quiet", "--verify", `refs/heads/${state.branch}`]);
  const head = local ?? state.head ?? "HEAD";
  const { base, base_branch } = state.pushed ?? (await findBase(journal, project, head));

  const runs = await runsOf(git, `${base}..${head}`);
  const keepsCommits = runs.length > 0 && runs.every((id) => id === state.id);
  const ownBranch =
    keepsCommits && local && ![base_branch, defaultBranch].includes(state.branch ?? "") ? state.branch : null;
  const branch = state.pushed?.branch ?? ownBranch ?? `untildone/${state.id}`;
  if (branch === defaultBranch)
    throw new UsageError(`${branch} is now the default branch, to which untildone never pushes.`);

  const uncommitted = keepsCommits ? state : { ...state, commits: NO_SNAPSHOTS.commits };
  const work = await workUpTo(state.tree ?? "", uncommitted, snapshots);
  const description = await describeWork(run);
  const message = messageFor(state, description);
  const onto = keepsCommits ? head : base;
  const { commit: written, leftOut } = await committer.write(work, message, { onto, signs: true });
  const ours = written ?? onto;
  if (ours === base && !state.pushed) throw nothingToPush(state.id, base_branch, leftOut);
  if (written && branch === ownBranch && branch === (await branchOf(state.workspace))) {
    journal.record({ type: "commit.started", commit: written, tree: work.to, left_out: leftOut });
    await committer.advance(written);
    await settle(run, committer);
  }

  const commit = await onTopOfRemote(run, committer, project, { branch, ours, message });
  if (branch !== state.branch) await keepLocally(git, state.id, branch, commit);
  return {
    branch,
    commit,
    base_branch,
    base,
    work: await git.text(["rev-parse", `${ours}^{tree}`]),
    subject: description.subject,
    leftOut: [...uncommitted.commits.leftOut, ...leftOut],
  };
}

/** The branch on which the run started if the remote has it, or else the default one; and where `head` parts from it. */
async function findBase(
  journal: Journal,
  { git, baseRemote, defaultBranch }: Project,
  head: string,
): Promise<Pick<Pushed, "base" | "base_branch">> {
  for (const base_branch of new Set([(await startingBranch(journal)) ?? defaultBranch, defaultBranch])) {
    const tip = await fetchBranch(git, baseRemote, base_branch);
    const base = tip && (await git.ask(["merge-base", head, tip]));
    if (base) return { base, base_branch };
  }
  throw new UsageError(
    `${baseRemote} has no branch ${defaultBranch} that shares a commit with this checkout. Push that first.`,
  );
}

async function startingBranch({ state, folder }: Journal): Promise<string | undefined> {
  if (state.worktree) return branchOf(state.worktree.origin);
  for (const { event } of readJournal(folder.journal))
    if (event.type === "branch.adopted") return event.branch;
  return undefined;
}

/** A commit with the work of `ours` that can be pushed without force. What others have added to the branch stays. */
async function onTopOfRemote(
  { journal: { state } }: StoredRun,
  committer: Committer,
  { git, pushRemote }: Project,
  { branch, ours, message }: Record<"branch" | "ours" | "message", string>,
): Promise<string> {
  const tip = await fetchBranch(git, pushRemote, branch);
  if (!tip || (await git.isAncestor(tip, ours))) return ours;
  // A push may have arrived, and its answer or our record of it been lost.
  const before = state.pushed?.work ?? ((await isRunsCommit(git, state.id, tip)) ? tip : undefined);
  if (!before)
    throw new UsageError(
      `${pushRemote} already has a branch ${branch}, which is not this run's. Rename one of the two.`,
    );
  const { commit = tip, leftOut } = await committer.replay({ before, after: ours, onto: tip }, message);
  if (leftOut.length === 0) return commit;
  throw new UsageError(
    `Someone has pushed to ${branch}, and their changes conflict with the run's in ${someOf(leftOut)}. Nothing was pushed. The run's version is the commit ${ours.slice(0, 10)}: merge the two by hand.`,
  );
}

/** So that the work is on a branch even if the push fails. One that has the user's commits, or is checked out, stays. */
async function keepLocally(git: Git, run: string, branch: string, commit: string): Promise<void> {
  const tip = await git.ask(["rev-parse", "--quiet", "--verify", `refs/heads/${branch}`]);
  if (!tip || (await isRunsCommit(git, run, tip))) await git.ask(["branch", "--force", branch, commit]);
}

/** The commit at the remote's branch, which this repository then has. Undefined if there is no such branch. */
async function fetchBranch(git: Git, remote: string, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const tip = (await refsAt(git, remote, [ref])).get(ref);
  if (tip)
    await git.text(["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", remote, ref]);
  return tip;
}

async function isRunsCommit(git: Git, run: string, commit: string): Promise<boolean> {
  return (await runsOf(git, `${commit}^!`))[0] === run;
}

/** For each commit of the range, the run that made it, or "". */
async function runsOf(git: Git, range: string): Promise<string[]> {
  const log = await git.text([
    "log",
    "-z",
    "--no-show-signature",
    `--format=%(trailers:key=${RUN_TRAILER},valueonly)`,
    range,
  ]);
  return log
    .split("\0")
    .slice(0, -1)
    .map((id) => id.trim());
}

function nothingToPush(run: string, base: string, leftOut: string[]): UsageError {
  return new UsageError(
    leftOut.length > 0
      ? `The changes of run ${run} cannot be parted from work of yours that the remote lacks, in ${someOf(leftOut)}. Commit and push yours first.`
      : `Run ${run} has no change that ${base} lacks, so there is nothing to open a pull request for.`,
  );
}
