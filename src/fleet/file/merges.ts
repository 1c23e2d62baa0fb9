import type { Found } from "../../client/job/find-repository.ts";
import { branchOf, type Job, type Merge } from "../../schema/batch/job.ts";
import { parseGoalFile } from "../../schema/goal/goal-file.ts";
import { branchesClash } from "../../util/branch-names.ts";
import { UsageError } from "../../util/errors.ts";
import { idOf } from "../../util/id.ts";

export interface PlannedJob {
  job: Job;
  found: Found;
}

/** For each job, one that merges it into the branch. They are scheduled, paid for and resumed like any other. */
export async function planMerges(
  planned: readonly PlannedJob[],
  into: string,
  { past }: { past(run: string): string | undefined },
): Promise<Job[]> {
  const merges: Job[] = [];
  const repositories = new Map(planned.map(({ found }) => [found.identity, found]));
  for (const [identity, found] of repositories) {
    const jobs = planned.filter((one) => one.found.identity === identity).map(({ job }) => job);
    const planning = mergesOf(jobs, into, idOf(identity));
    if (!(await found.isBranchName(into)))
      throw new UsageError(`--merge: "${into}" cannot be the name of a branch. Choose one such as nightly.`);
    const own = jobs.find((job) => branchesClash(branchOf(job), into));
    if (own)
      throw new UsageError(
        `--merge: the job ${own.name} has the branch ${branchOf(own)}. Choose another name.`,
      );
    // Once one of these merges has begun, the branch may be of its making.
    const taken = planning.some(({ run }) => past(run)) ? undefined : found.branchInWayOf(into);
    if (taken)
      throw new UsageError(
        `--merge: ${found.place.repo} already has a branch ${taken}. Choose a new name, or delete it.`,
      );
    merges.push(...planning);
  }
  return merges;
}

function mergesOf(jobs: readonly Job[], into: string, queue: string): Job[] {
  const hidden = jobs.flatMap(hiddenChecksOf);
  const hasOneFolder = new Set(jobs.map(({ folder }) => folder)).size === 1;
  return jobs.map(({ name, run, folder, repo, isCheckout, settings }) => ({
    // No name in a file has a colon.
    name: `merge:${name}`,
    run: idOf([run, into]),
    needs: [name],
    buildsOn: [name],
    queue,
    budget: {},
    repo,
    isCheckout,
    folder: hasOneFolder ? folder : "",
    goal: { objective: `Merge ${branchOf({ name })} into ${into}` },
    overrides: {},
    settings,
    merge: { into, job: { name, run, folder }, hidden },
  }));
}

function hiddenChecksOf({ run, folder, goal, overrides }: Job): Merge["hidden"] {
  const given = overrides.checks?.length
    ? overrides.checks
    : "text" in goal
      ? parseGoalFile(goal.text, goal.file).spec.checks
      : [];
  const checks = given?.filter(({ hidden }) => hidden) ?? [];
  return checks.length > 0 ? [{ run, folder, checks }] : [];
}
