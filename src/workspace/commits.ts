import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { draftCommit, type Place, type Work } from "./commits/draft.ts";
import {
  carry,
  commitListing,
  indexListing,
  ownIndex,
  type Updates,
  updateIndex,
} from "./commits/listing.ts";
import { Git } from "./git.ts";
import { prefixOf, repositoryAround } from "./repository.ts";
import type { Snapshots } from "./snapshots.ts";

const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
const LOCK_WAIT = { times: 20, ms: 100 };

/** Who commits where the user has not told git who they are. */
export const STAND_IN = { name: "untildone", email: "untildone@localhost" };

/** Makes commits in the user's repository, in steps that can each be repeated. It changes no file and runs no hook. */
export class Committer {
  readonly #place: Place;
  readonly #git: Git;
  /** What is known of the commit that was written last, which git need not be asked. */
  #written: { commit: string; parent?: string; subject: string } | undefined;
  #reached: string | undefined;

  constructor(workspace: string, snapshots: Snapshots, scratch: string) {
    const repository = repositoryAround(workspace);
    // One that a command has made since could name any program as a filter, and we run outside the sandbox.
    if (!repository || repository.gitDir !== snapshots.start.gitDir)
      throw new Error(`${workspace} is no longer in the repository that the run started in.`);
    this.#git = new Git(repository.root);
    const prefix = prefixOf(repository, workspace);
    this.#place = { git: this.#git, gitDir: repository.gitDir, workspace, prefix, snapshots, scratch };
    this.close();
    mkdirSync(scratch, { recursive: true });
  }

  /** Writes a commit on top of HEAD, which nothing points to yet. There is none if HEAD has the work already. */
  async write(work: Work, message: string): Promise<{ commit?: string; leftOut: string[] }> {
    if (UNFINISHED.some((name) => existsSync(join(this.#place.gitDir, name))))
      throw new Error("The repository is in the middle of a merge or rebase.");
    const head = await this.#resolve("HEAD");
    const { updates, leftOut } = await draftCommit(this.#place, head, work);
    if (updates.size === 0) return { leftOut };
    const args = ["commit-tree", await this.#treeWith(head, updates), ...(head ? ["-p", head] : [])];
    const commit = await commitAsAnyone(this.#git, args, message);
    this.#written = { commit, parent: head, subject: message.split("\n", 1).join("") };
    return { commit, leftOut };
  }

  /** Moves HEAD to the commit, unless someone has moved it since the commit was written. */
  async advance(commit: string): Promise<void> {
    const parent = (await this.#parentOf(commit)) ?? "";
    await this.#git.text([
      "update-ref",
      "-m",
      `commit: ${await this.subjectOf(commit)}`,
      "HEAD",
      commit,
      parent,
    ]);
    this.#reached = commit;
  }

  async isReached(commit: string): Promise<boolean> {
    if (commit === this.#reached) return true;
    return (await this.#git.ask(["merge-base", "--is-ancestor", commit, "HEAD"])) !== undefined;
  }

  /** Gives the index the commit's changes, so that what shows as staged is what the user staged. */
  async stage(commit: string): Promise<void> {
    const { gitDir } = this.#place;
    // An editor that watches the repository takes the lock for moments, most of all just after HEAD has moved.
    for (let tries = 0; tries < LOCK_WAIT.times && existsSync(join(gitDir, "index.lock")); tries++)
      await sleep(LOCK_WAIT.ms);
    const [before, after, onto] = await Promise.all([
      commitListing(this.#git, await this.#parentOf(commit)),
      commitListing(this.#git, commit),
      indexListing(this.#git),
    ]);
    const { updates } = await carry(this.#git, { before, after, onto });
    if (updates.size > 0) await updateIndex(this.#git, updates, commit);
  }

  async subjectOf(commit: string): Promise<string> {
    if (commit === this.#written?.commit) return this.#written.subject;
    return this.#git.text(["log", "-1", "--no-show-signature", "--format=%s", commit]);
  }

  close(): void {
    rmSync(this.#place.scratch, { recursive: true, force: true });
  }

  async #parentOf(commit: string): Promise<string | undefined> {
    return commit === this.#written?.commit ? this.#written.parent : this.#resolve(`${commit}^`);
  }

  #resolve(name: string): Promise<string | undefined> {
    return this.#git.ask(["rev-parse", "--quiet", "--verify", name]);
  }

  async #treeWith(head: string | undefined, updates: Updates): Promise<string> {
    const git = this.#git.with(ownIndex(join(this.#place.scratch, "index")));
    if (head) await git.text(["read-tree", head]);
    await updateIndex(git, updates, head ?? "");
    return git.text(["write-tree"]);
  }
}

/** Runs a command of git's that makes a commit, even if git does not know who the user is. */
export async function commitAsAnyone(git: Git, args: string[], message: string): Promise<string> {
  return (await git.ask(args, message)) ?? git.with(await missingIdentity(git)).text(args, message);
}

async function missingIdentity(git: Git): Promise<Record<string, string>> {
  const env: Record<string, string> = {};
  for (const role of ["GIT_AUTHOR", "GIT_COMMITTER"]) {
    if (await git.ask(["var", `${role}_IDENT`])) continue;
    Object.assign(env, { [`${role}_NAME`]: STAND_IN.name, [`${role}_EMAIL`]: STAND_IN.email });
  }
  return env;
}
