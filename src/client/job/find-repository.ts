import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Job } from "../../schema/batch/job.ts";
import { branchesClash } from "../../util/branch-names.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";
import { isGitUrl, refsAt, remoteGit } from "../../workspace/remote-git.ts";
import { prefixOf, repositoryAround } from "../../workspace/repository.ts";

/** A repository that a batch file names, as it is at the start. */
export interface Found {
  place: Pick<Job, "repo" | "isCheckout" | "folder">;
  /** The same for all spellings and worktrees of one repository. */
  identity: string;
  commitOf(ref: string): Promise<string>;
  /** Whether git takes this as the name of a branch. */
  isBranchName(name: string): Promise<boolean>;
  /** The branch that has this name, or keeps one of this name from being made. */
  branchInWayOf(name: string): string | undefined;
  /** Why the branch cannot be made, if it cannot. */
  obstacleTo(branch: string): string | undefined;
}

/** `from` is the batch file's folder. Throws a `UsageError` if there is no such repository. */
export async function findRepository(typed: string, from: string): Promise<Found> {
  const { place, identity } = locate(typed, from);
  const { repo, isCheckout } = place;
  const git = remoteGit(isCheckout ? repo : from);
  const refs = await refsAt(git, repo, ["HEAD", "refs/heads/*", "refs/tags/*"]).catch((error) => {
    throw new UsageError(`${typed} cannot be read: ${oneLine(messageOf(error), 300)}`);
  });
  const inCheckout = (ref: string): Promise<string | undefined> =>
    git.ask(["rev-parse", "--quiet", "--verify", "--end-of-options", `${ref}^{commit}`]);
  const listed = (ref: string): string | undefined =>
    [`${ref}^{}`, ref, `refs/tags/${ref}^{}`, `refs/tags/${ref}`, `refs/heads/${ref}`]
      .map((name) => refs.get(name))
      .find(Boolean) ?? /^[0-9a-f]{7,64}$/.exec(isCheckout ? "" : ref)?.[0];
  return {
    place,
    identity,
    async commitOf(ref) {
      const commit = listed(ref) ?? (isCheckout ? await inCheckout(ref) : undefined);
      if (commit) return commit;
      throw new UsageError(
        `${typed} has no ${ref === "HEAD" ? "commit yet" : `branch, tag or commit "${ref}"`}.`,
      );
    },
    isBranchName: (name) => git.isBranchName(name),
    branchInWayOf: (name) =>
      [...refs.keys()]
        .flatMap((ref) => /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? [])
        .find((branch) => branchesClash(branch, name)),
    obstacleTo(branch) {
      const taken = [branch, "untildone"].find((name) => refs.has(`refs/heads/${name}`));
      return taken && `${typed} already has a branch ${taken}. Delete or rename it, or rename the job.`;
    },
  };
}

/** The URL or path of a repository that can be reached. Throws if it cannot. */
export async function findRemote(typed: string, from: string): Promise<string> {
  const remote = isGitUrl(typed) ? typed : resolve(from, typed);
  await refsAt(remoteGit(from), remote, ["HEAD"]);
  return remote;
}

/** A path as people type it in a file, where no shell expands the tilde. */
export function pathFrom(folder: string, typed: string): string {
  return resolve(folder, typed.replace(/^~(?=\/|$)/, homedir()));
}

function locate(typed: string, from: string): Pick<Found, "place" | "identity"> {
  const remote = (repo: string): Pick<Found, "place" | "identity"> => ({
    place: { repo, isCheckout: false, folder: "" },
    identity: repo.replace(/(\.git)?\/*$/, ""),
  });
  if (isGitUrl(typed)) return remote(typed);
  if (!existsSync(pathFrom(from, typed))) throw new UsageError(`${pathFrom(from, typed)} does not exist.`);
  const path = realpathSync(pathFrom(from, typed));
  const isBare = ["HEAD", "objects", "refs"].every((name) => existsSync(join(path, name)));
  if (isBare) return remote(path);
  const repository = repositoryAround(path);
  if (!repository)
    throw new UsageError(`${path} is in no git repository. Make one with git init, and commit.`);
  return {
    place: { repo: repository.root, isCheckout: true, folder: prefixOf(repository, path) },
    identity: repository.commonDir,
  };
}
