import { join } from "node:path";
import { Git } from "./git.ts";
import { repositoryAround, textOf } from "./repository.ts";

/** Stands for a detached HEAD. Git allows no branch of this name. */
export const DETACHED = "HEAD";

/** What the HEAD file says where refs are kept in a reftable. */
const PLACEHOLDER = ".invalid";
const POLL_MS = 500;

/** The branch that the workspace is on; undefined outside a repository. It costs one small read. */
export async function branchOf(workspace: string): Promise<string | undefined> {
  const repository = repositoryAround(workspace);
  const head = repository && textOf(join(repository.gitDir, "HEAD"));
  if (!head) return undefined;
  const named = head.match(/^ref: refs\/heads\/(.+)/)?.[1];
  if (named !== PLACEHOLDER) return named ?? DETACHED;
  return (await new Git(workspace).ask(["branch", "--show-current"])) || DETACHED;
}

/** The commit at HEAD; undefined if there is none. Every step asks, so git is started only for a reftable. */
export async function headOf(workspace: string): Promise<string | undefined> {
  const repository = repositoryAround(workspace);
  if (!repository) return undefined;
  const head = textOf(join(repository.gitDir, "HEAD")).trim();
  const ref = head.match(/^ref: (refs\/.+)/)?.[1];
  if (ref?.endsWith(PLACEHOLDER)) return new Git(workspace).ask(["rev-parse", "--quiet", "--verify", "HEAD"]);
  const packed = (): string | undefined =>
    textOf(join(repository.commonDir, "packed-refs"))
      .split("\n")
      .find((line) => line.endsWith(` ${ref}`));
  const named = ref ? textOf(join(repository.commonDir, ref)) || packed() : head;
  return named?.match(/^[0-9a-f]{40,64}\b/)?.[0];
}

/** Reports each change of branch, until the function that it returns is called. */
export function watchBranch(workspace: string, onSwitch: (branch: string) => void): () => void {
  let last = branchOf(workspace).catch(() => undefined);
  let isWatching = true;
  // Polled, because file events are lost on network disks and in containers' mounts.
  const timer = setInterval(() => {
    last = last.then(async (before) => {
      const branch = await branchOf(workspace).catch(() => undefined);
      if (isWatching && branch !== undefined && branch !== before) onSwitch(branch);
      return branch ?? before;
    });
  }, POLL_MS).unref();
  return () => {
    isWatching = false;
    clearInterval(timer);
  };
}

/** True if leaving `branch` for the present one changed no file, or if there is no `branch` to go back to. */
export async function continuesBranch(workspace: string, branch: string): Promise<boolean> {
  const git = new Git(workspace, { GIT_NO_LAZY_FETCH: "1" });
  const [left, here] = await Promise.all(
    [branch === DETACHED ? "@{-1}" : `refs/heads/${branch}`, "HEAD"].map((ref) =>
      git.ask(["rev-parse", "--quiet", "--verify", `${ref}^{tree}`]),
    ),
  );
  return left === undefined || left === here;
}
