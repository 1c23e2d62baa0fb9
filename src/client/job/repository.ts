import { existsSync, mkdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { branchOf, type Job, type Order } from "../../schema/batch/job.ts";
import { UsageError, unlessMissing } from "../../util/errors.ts";
import { stateFolder } from "../../util/folders.ts";
import { idOf } from "../../util/id.ts";
import type { Git } from "../../workspace/git.ts";
import { remoteGit } from "../../workspace/remote-git.ts";
import { inTurnAt, removeWorktree, worktreeFolders } from "../../workspace/worktree.ts";

/** The repository that a job works from and delivers to: the user's own, or our clone of a remote one. */
export class JobRepository {
  readonly git: Git;
  readonly #isClone: boolean;
  readonly #job: Job;

  constructor({ job, remoteState }: Order) {
    this.#job = job;
    this.#isClone = !job.isCheckout || remoteState !== undefined;
    this.git = remoteGit(this.#isClone ? cloneOf(job.repo) : job.repo);
  }

  /** The folder that stands for the job's workspace. */
  get origin(): string {
    const { repo, folder } = this.#job;
    const origin = unlessMissing(() => realpathSync(resolve(this.git.cwd, folder)));
    if (origin) return origin;
    throw new UsageError(`${join(repo, folder)} does not exist${this.#isClone ? " in a clone" : ""}.`);
  }

  /** Brings a clone up to date. Jobs share it, and so download each commit once. */
  async refresh(): Promise<void> {
    if (!this.#isClone) return;
    const { git } = this;
    await inTurnAt(git.cwd, async () => {
      if (!existsSync(git.cwd)) return clone(this.#job.repo, git.cwd);
      await git.text(["fetch", "--quiet", "--force", "--prune", "--tags", "--no-auto-gc", "origin"]);
      // Settings are read from this checkout, and the project's checks are looked for there.
      await git.ask(["checkout", "--quiet", "--force", "--recurse-submodules", "--detach", "origin/HEAD"]);
    });
  }

  /** The whole hash of a commit, which is fetched if no branch led to it. */
  async require(commit: string): Promise<string> {
    const find = (): Promise<string | undefined> => this.find(`${commit}^{commit}`);
    const fetch = async (): Promise<string | undefined> => {
      await inTurnAt(this.git.cwd, () => this.git.ask(["fetch", "--quiet", "origin", commit]));
      return find();
    };
    const found = (await find()) ?? (this.#isClone ? await fetch() : undefined);
    if (found) return found;
    throw new UsageError(`${this.#job.repo} has no commit ${commit}.`);
  }

  /** The commit at the job's branch, if there is one. */
  tip(): Promise<string | undefined> {
    return this.find(`refs/${this.#isClone ? "remotes/origin" : "heads"}/${branchOf(this.#job)}`);
  }

  /** Which of the run's `results` the job's branch has. Throws if the branch is somebody else's. */
  async delivered(results: readonly string[]): Promise<string | undefined> {
    const tip = await this.tip();
    if (!tip) return undefined;
    for (const result of results) if (await this.git.isAncestor(result, tip)) return result;
    if (this.#job.merge) return undefined;
    throw new UsageError(
      `${this.#job.repo} already has a branch ${branchOf(this.#job)}. Delete or rename it.`,
    );
  }

  /** Makes the job's branch. Only a merge moves one that exists, and only forward. Gives the commit that is the result. */
  async publish(commit: string, results: readonly string[]): Promise<string> {
    try {
      await (this.#job.merge ? this.#advance(commit) : this.#create(commit));
      return commit;
    } catch (error) {
      await this.refresh();
      return (await this.delivered(results)) ?? Promise.reject(error);
    }
  }

  async #create(commit: string): Promise<void> {
    const ref = `refs/heads/${branchOf(this.#job)}`;
    await this.git.text(
      this.#isClone
        ? ["push", "--quiet", `--force-with-lease=${ref}:`, "origin", `${commit}:${ref}`]
        : ["update-ref", "-m", "untildone: proven", ref, commit, ""],
    );
  }

  /** A fetch into a branch is like a push: it goes only forward, and refuses a branch that is checked out. */
  async #advance(commit: string): Promise<void> {
    const refspec = `${commit}:refs/heads/${branchOf(this.#job)}`;
    const fetch = [
      "fetch",
      "--no-tags",
      "--no-write-fetch-head",
      "--no-auto-gc",
      "--no-recurse-submodules",
      ".",
    ];
    await inTurnAt(this.git.cwd, () =>
      this.git.text([...(this.#isClone ? ["push", "--quiet", "origin"] : fetch), refspec]),
    );
  }

  /** Removes the run's worktree and its branch, whatever they hold. */
  async clearWorktree(): Promise<void> {
    const { origin } = this;
    const { run } = this.#job;
    await removeWorktree({
      origin,
      root: worktreeFolders(origin, run).root,
      branch: `untildone/${run}`,
      base: "",
    });
  }

  /** The hash that a name stands for. */
  find(name: string): Promise<string | undefined> {
    return this.git.ask(["rev-parse", "--quiet", "--verify", name]);
  }
}

export function cloneOf(repo: string): string {
  // Never "..": that folder is no clone, and git would take any repository around it for one.
  const name = basename(repo.replace(/^.*:/, ""))
    .replace(/\.git$/, "")
    .replace(/^\.+$/, "");
  return join(clonesFolder(), idOf(repo), name || "repository");
}

export function clonesFolder(): string {
  return join(stateFolder(), "clones");
}

/** Under another name until it is whole, so that a kill leaves no half of one. */
async function clone(repo: string, path: string): Promise<void> {
  const draft = `${path}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const options = ["--quiet", "--origin=origin", "--recurse-submodules"];
  await remoteGit(dirname(path)).text(["clone", ...options, "--", repo, draft]);
  renameSync(draft, path);
}
