import { readReceipt } from "../../checks/receipt.ts";
import { shellFor } from "../../run/shell.ts";
import type { CheckResult } from "../../schema/events/verification.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { snapshotOfCommit } from "../../workspace/commits/as-snapshot.ts";
import { GitError } from "../../workspace/git.ts";
import { GhError } from "../../workspace/github/gh.ts";
import { findProject } from "../../workspace/github/project.ts";
import {
  createPullRequest,
  findPullRequest,
  replaceBody,
  setDraft,
} from "../../workspace/github/pull-request.ts";
import type { StoredRun } from "../../workspace/tracking/stored-run.ts";
import { runChecksOf } from "../stored/recheck.ts";
import { prepareBranch } from "./branch.ts";
import { withCommitter } from "./commit.ts";

/** How the branch's own files stand, where the run is done. */
export interface BranchProof {
  passed: boolean;
  /** The files in which it differs from what the run proved. If there are any, the checks were run again. */
  differing: string[];
  results: CheckResult[];
  /** Why the checks could not be run. */
  obstacle?: string;
}

/** What a description says besides the run's report. */
export interface BranchFacts {
  branch: string;
  /** The URL of the repository that gets the pull request. */
  repository: string;
  /** Null if the run is not done. */
  proof: BranchProof | null;
  left_out: string[];
}

export interface PullRequest extends BranchFacts {
  url: string;
  base: string;
  commit: string;
  draft: boolean;
  created: boolean;
}

export interface PullRequestOptions {
  draft?: boolean;
  /** Gives the body, in Markdown. */
  describe(facts: BranchFacts): Promise<string>;
  onWarning(message: string): void;
}

/** Pushes the run's work to a branch, and opens or updates its pull request. Every step is safe to repeat. */
export function openPullRequest(id: string, options: PullRequestOptions): Promise<PullRequest> {
  return withCommitter(id, async (run, committer) => {
    const { journal } = run;
    const project = await findProject(journal.state.workspace);
    const { subject, leftOut, ...pushed } = await prepareBranch(run, committer, project);
    const { branch, commit, base_branch: base } = pushed;
    const proof =
      journal.state.ending?.outcome === "done" ? await prove(run, commit, options.onWarning) : null;
    const draft = options.draft === true || !proof?.passed;
    const facts = { branch, repository: project.url, proof, left_out: leftOut };
    const body = await options.describe(facts);

    const open = await findPullRequest(project, branch);
    // Before the push, so that work which is not proven is never there to be merged.
    if (open && draft) await setDraft(project, open, true);
    const push = ["push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", project.pushRemote];
    await project.git.text([...push, `${commit}:refs/heads/${branch}`]);
    journal.record({ type: "branch.pushed", ...pushed });

    if (open) await replaceBody(project, open, body);
    if (open && !draft) await setDraft(project, open, false);
    const url =
      open?.url ?? (await createPullRequest(project, { branch, base, draft, title: subject, body }));
    journal.record({ type: "pull_request.saved", url, draft });
    return { ...facts, url, base, commit, draft, created: !open };
  }).catch((error) => {
    if (!(error instanceof GitError || error instanceof GhError)) throw error;
    throw new UsageError(`${messageOf(error)}\nNothing is lost. To try again: untildone pr ${id}`);
  });
}

async function prove(
  { journal, snapshots }: StoredRun,
  commit: string,
  warn: (message: string) => void,
): Promise<BranchProof> {
  const { state, folder } = journal;
  const { workspace, settings, goal } = state;
  const receipt = readReceipt(folder.file("receipt.json"));
  const tree = await snapshotOfCommit(snapshots, {
    commit,
    like: receipt.tree,
    scratch: folder.file("commit"),
  });
  const differing = (await snapshots.changes(receipt.tree, tree)).map(({ path }) => path);
  if (differing.length === 0) return { passed: true, differing, results: [] };
  if (receipt.goal.checks.some(({ run }) => run === null))
    return {
      passed: false,
      differing,
      results: [],
      obstacle: "One of the checks is a function, which only its program can run.",
    };

  const shell = await shellFor({ workspace, settings: { ...settings, pr: true }, goal }, warn);
  try {
    const { passed, results, reason } = await runChecksOf(receipt, {
      workspace,
      snapshots,
      tree,
      shell,
      onDisk: await snapshots.peek(),
      inPlace: false,
    });
    return { passed, differing, results, ...(!passed && results.length === 0 && { obstacle: reason }) };
  } finally {
    await shell.close();
  }
}
