import * as z from "zod";
import { gh, ghList } from "./gh.ts";
import type { Project } from "./project.ts";

const Listed = z.object({ url: z.string(), isDraft: z.boolean(), isCrossRepository: z.boolean().optional() });
export type OpenPullRequest = z.infer<typeof Listed>;

export interface Description {
  title: string;
  body: string;
}

export async function findPullRequest(
  { git, url, forkOwner }: Project,
  branch: string,
): Promise<OpenPullRequest | undefined> {
  const open = await ghList(
    git.cwd,
    ["pr", "list", "--repo", url, `--head=${branch}`, "--state=open"],
    Listed,
  );
  // Anyone's fork may have a branch of the same name.
  return open.find(({ isCrossRepository = false }) => isCrossRepository === (forkOwner !== undefined));
}

/** Gives its URL. */
export async function createPullRequest(
  { git, url, forkOwner }: Project,
  { branch, base, draft, title, body }: Description & { branch: string; base: string; draft: boolean },
): Promise<string> {
  const head = forkOwner ? `${forkOwner}:${branch}` : branch;
  const flags = ["--repo", url, "--head", head, "--base", base, "--title", title, "--body-file", "-"];
  const printed = await gh(git.cwd, ["pr", "create", ...flags, ...(draft ? ["--draft"] : [])], body);
  return printed.trim().split("\n").at(-1) ?? "";
}

/** The title stays, since a person may have improved it. */
export async function replaceBody({ git }: Project, { url }: OpenPullRequest, body: string): Promise<void> {
  await gh(git.cwd, ["pr", "edit", url, "--body-file", "-"], body);
}

export async function setDraft(
  { git }: Project,
  { url, isDraft }: OpenPullRequest,
  draft: boolean,
): Promise<void> {
  if (draft !== isDraft) await gh(git.cwd, ["pr", "ready", url, ...(draft ? ["--undo"] : [])]);
}
