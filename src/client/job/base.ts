import { text } from "node:stream/consumers";
import type { Order } from "../../schema/batch/job.ts";
import type { GoalSource } from "../../schema/goal/source.ts";
import type { GoalOverrides } from "../../schema/request.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { someOf } from "../../util/format.ts";
import { commitAsAnyone } from "../../workspace/commits.ts";
import type { Git } from "../../workspace/git.ts";
import type { JobRepository } from "./repository.ts";

/** The results that a job builds on change the same lines, and a person must say which comes first. */
export class Conflict extends UsageError {}

/** The commit from which a job's run starts, and its goal. */
export interface Start {
  worktreeAt: string;
  source: GoalSource;
  overrides: GoalOverrides;
}

/** The commit at which a job starts: its ref, the result that it builds on, or a merge of several. */
export async function baseOf({ job, results }: Order, repository: JobRepository): Promise<string> {
  const { git } = repository;
  const commits: string[] = [];
  for (const commit of [...(job.start ? [job.start] : []), ...results])
    commits.push(await repository.require(commit));
  const [first = "", ...others] =
    commits.length > 1 ? (await git.text(["merge-base", "--independent", ...commits])).split("\n") : commits;

  let base = first;
  const names = someOf(job.buildsOn);
  for (const other of others) {
    const { tree, conflicts } = await mergeCommits(git, base, other);
    if (conflicts.length > 0) {
      throw new Conflict(
        `What it builds on (${names}) conflicts in ${someOf(conflicts)}. Make one of those jobs need the other, and delete that one's branch.`,
      );
    }
    const args = ["commit-tree", tree, "-p", base, "-p", other];
    base = await commitAsAnyone(git, args, `Merge ${names} for ${job.name}\n`);
  }
  return base;
}

/** Touches no checkout. Git ends with a failure on a conflict, but has named the files by then. */
export async function mergeCommits(
  git: Git,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] }> {
  let answer = "";
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  await git
    .stream(args, "", async (output) => {
      answer = await text(output);
    })
    .catch((error) => {
      if (answer.includes("\0")) return;
      throw new UsageError(`The results could not be merged, which takes git 2.38: ${messageOf(error)}`);
    });
  const [tree = "", ...conflicts] = answer.split("\0").filter(Boolean);
  return { tree, conflicts };
}
