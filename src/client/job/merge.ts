import { readFileSync, rmSync } from "node:fs";
import { posix } from "node:path";
import { Receipt } from "../../checks/receipt.ts";
import { branchOf, type Merge, type Order } from "../../schema/batch/job.ts";
import { parseVersioned, versioned } from "../../schema/batch/versioned.ts";
import type { Goal } from "../../schema/goal/goal.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { writeAtomically } from "../../util/atomic-file.ts";
import { UsageError, unlessMissing } from "../../util/errors.ts";
import { ownIndex, updateIndex } from "../../workspace/commits/listing.ts";
import { commitAsAnyone } from "../../workspace/commits.ts";
import type { Git } from "../../workspace/git.ts";
import { OWN_FOLDER } from "../../workspace/paths.ts";
import { MERGE } from "./archive.ts";
import { mergeCommits, type Start } from "./base.ts";
import { mergeGoal, type Side } from "./merge-goal.ts";
import type { JobRepository } from "./repository.ts";

/** Names the run of the job that a commit merges. */
const TRAILER = "Untildone-Merged";
const NOTE = `<<<<<<< Git could not merge the file that this one is named after.
One side deleted or moved it, or it is not text. To see both sides: git show HEAD^1:PATH HEAD^2:PATH
Make that file what both sides need, and delete this one.
>>>>>>> End of the note.
`;

/** What a merge's run was started from. `onto` is absent for the first, which makes the branch. */
interface Parents {
  onto?: string;
  result: string;
}

/** Merges the job's result with the branch as it now is, conflicts and all, for a run to finish and prove. */
export async function startOfMerge(
  { job, results }: Order,
  merge: Merge,
  repository: JobRepository,
  folder: RunFolder,
): Promise<Start> {
  const { git } = repository;
  const parents = { onto: await repository.tip(), result: await repository.require(results[0] ?? "") };
  const { onto, result } = parents;
  folder.create();
  writeAtomically(folder.file(MERGE), versioned(parents));

  const merged = onto ? await mergeCommits(git, onto, result) : { tree: `${result}^{tree}`, conflicts: [] };
  const { tree, marked } = await withEveryConflictMarked(git, merged, folder);
  const [earlier, own] = await Promise.all([
    onto ? provenGoalAt(git, onto) : undefined,
    provenGoalAt(git, result),
  ]);
  if (!own) throw new UsageError(`The result of ${merge.job.name}, ${result}, has no receipt.`);
  const trailers = onto
    ? await git.text(["log", "--first-parent", `--format=%(trailers:key=${TRAILER},valueonly)`, onto])
    : "";
  const runs = new Set([...trailers.split("\n"), merge.job.run]);

  const inFolder = (path: string): string => posix.relative(`/${job.folder}`, `/${path}`);
  const sides: Side[] = [
    ...(earlier ? [{ ...earlier, folder: "" }] : []),
    { ...own, folder: inFolder(merge.job.folder) },
    ...merge.hidden
      .filter(({ run }) => runs.has(run))
      .map(({ folder, checks }) => ({ folder: inFolder(folder), checks })),
  ];
  const { text, overrides } = mergeGoal({
    job: branchOf(merge.job),
    into: merge.into,
    objective: own.objective,
    sides,
    conflicts: merged.conflicts.map(inFolder),
    marked: marked.map(inFolder),
  });
  return { worktreeAt: await commitMerge(git, tree, parents, merge), source: { text }, overrides };
}

/** Whether the branch has moved since the run was started, as when a later job was merged while this one was stuck. */
export async function isOvertaken(folder: RunFolder, repository: JobRepository): Promise<boolean> {
  const parents = parentsOf(folder);
  return parents !== undefined && parents.onto !== (await repository.tip());
}

/** One merge commit with the files of `proven`, so that no commit of the branch has conflict markers. */
export function finishMerge(git: Git, proven: string, merge: Merge, folder: RunFolder): Promise<string> {
  const parents = parentsOf(folder);
  if (!parents) throw new Error(`Run ${folder.id} has lost its ${MERGE}.`);
  return commitMerge(git, `${proven}^{tree}`, parents, merge);
}

function parentsOf(folder: RunFolder): Parents | undefined {
  const text = unlessMissing(() => readFileSync(folder.file(MERGE), "utf8"));
  return text === undefined ? undefined : parseVersioned<Parents>(text, folder.file(MERGE));
}

function commitMerge(
  git: Git,
  tree: string,
  { onto, result }: Parents,
  { job, into }: Merge,
): Promise<string> {
  const args = ["commit-tree", tree, ...(onto ? ["-p", onto] : []), "-p", result];
  return commitAsAnyone(git, args, `Merge ${branchOf(job)} into ${into}\n\n${TRAILER}: ${job.run}\n`);
}

/** The goal in the branch's newest receipt. A merge's has the checks of all that was merged before it. */
async function provenGoalAt(git: Git, tip: string): Promise<Goal | undefined> {
  const path = `${OWN_FOLDER}/receipt.json`;
  const commit = await git.text([
    "log",
    "-1",
    "--first-parent",
    "--diff-filter=A",
    "--no-patch",
    "--no-show-signature",
    "--format=%H",
    tip,
    "--",
    path,
  ]);
  return commit
    ? Receipt.parse(JSON.parse(await git.text(["cat-file", "blob", `${commit}:${path}`]))).goal
    : undefined;
}

/** A conflict that leaves no markers gets a note that has some, so that one check fails until every conflict is resolved. */
async function withEveryConflictMarked(
  git: Git,
  { tree, conflicts }: { tree: string; conflicts: string[] },
  folder: RunFolder,
): Promise<{ tree: string; marked: string[] }> {
  const marked: string[] = [];
  const notes: string[] = [];
  for (const path of conflicts) {
    const hasMarkers = /^<{7} /m.test((await git.ask(["cat-file", "blob", `${tree}:${path}`])) ?? "");
    if (hasMarkers) marked.push(path);
    else notes.push(`${path}.conflict`);
  }
  if (notes.length === 0) return { tree, marked };
  const index = folder.file("merge.index");
  const drafting = git.with(ownIndex(index));
  try {
    const note = await git.text(["hash-object", "-w", "--stdin"], NOTE);
    await drafting.text(["read-tree", tree]);
    await updateIndex(drafting, new Map(notes.map((path) => [path, `100644 ${note}`])), note);
    return { tree: await drafting.text(["write-tree"]), marked: [...marked, ...notes] };
  } finally {
    rmSync(index, { force: true });
  }
}
