import * as z from "zod";
import { messageOf, UsageError } from "../../util/errors.ts";
import type { Git } from "../git.ts";
import { remoteGit } from "../remote-git.ts";
import { repositoryAround } from "../repository.ts";
import { ghView } from "./gh.ts";

const Repository = z.object({
  url: z.string(),
  nameWithOwner: z.string(),
  defaultBranchRef: z.object({ name: z.string() }),
});
const HOSTED = /^(?!file:)[^/]+:.*?([^/:]+\/[^/]+?)(?:\.git)?\/?$/;

/** A checkout, and the repository on GitHub to which it sends pull requests. */
export interface Project {
  /** At the top of the checkout. */
  git: Git;
  url: string;
  defaultBranch: string;
  /** The remote to which branches are pushed, and the one that gets pull requests. They differ in a fork. */
  pushRemote: string;
  baseRemote: string;
  forkOwner: string | undefined;
}

/** Throws a `UsageError` unless gh is there, is logged in, and knows the repository. */
export async function findProject(folder: string): Promise<Project> {
  const root = repositoryAround(folder)?.root;
  if (!root)
    throw new UsageError(`Issues and pull requests need a git repository, and ${folder} is in none.`);
  const git = remoteGit(root);
  const listing = (await git.ask(["config", "--get-regexp", "^remote\\..*\\.url$"])) ?? "";
  const urls = new Map(
    Array.from(listing.matchAll(/^remote\.(.+?)\.url (.*)$/gm), ([, name = "", url = ""]) => [name, url]),
  );
  const pushRemote = [await git.ask(["config", "remote.pushDefault"]), "origin", ...urls.keys()].find(
    (name) => name && urls.has(name),
  );
  if (!pushRemote) throw new UsageError(`${root} has no remote. Add one: git remote add origin URL`);

  // gh goes by the remotes' URLs after `insteadOf`, which may lead to a mirror that it does not know.
  const written = urls.get(pushRemote) ?? "";
  const isMirrored = HOSTED.test(written) && !HOSTED.test(await git.text(["remote", "get-url", pushRemote]));
  const named = process.env.GH_REPO || (isMirrored ? written : undefined);
  const { url, nameWithOwner, defaultBranchRef } = await ghView(
    root,
    ["repo", "view", ...(named ? [named] : [])],
    Repository,
  );

  const nameOf = (remote: string): string | undefined =>
    HOSTED.exec(urls.get(remote) ?? "")?.[1]?.toLowerCase();
  const baseRemote =
    [pushRemote, ...urls.keys()].find((remote) => nameOf(remote) === nameWithOwner.toLowerCase()) ??
    pushRemote;
  const forkOwner = baseRemote === pushRemote ? undefined : nameOf(pushRemote)?.split("/")[0];
  return { git, url, defaultBranch: defaultBranchRef.name, pushRemote, baseRemote, forkOwner };
}

/** Finds, before a run spends anything, what would keep it from opening a pull request. It pushes nothing. */
export async function checkCanOpenPullRequest(folder: string, run: string): Promise<void> {
  const { git, pushRemote } = await findProject(folder);
  await git
    .text(["push", "--dry-run", "--quiet", pushRemote, `HEAD:refs/heads/untildone/${run}-trial`])
    .catch((error) => {
      throw new UsageError(
        `--pr needs to push to ${pushRemote}, and cannot: ${messageOf(error)}\nTo let git use gh's login: gh auth setup-git`,
      );
    });
}
