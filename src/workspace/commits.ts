import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { UsageError } from "../util/errors.ts";
import { withoutProviderKeys } from "../util/secrets.ts";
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

export interface Written {
  /** There is none if the parent has the work already. */
  commit?: string;
  leftOut: string[];
}

/** Makes commits in the user's repository, in steps that can each be repeated. Only `commitAsUser` runs hooks. */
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
      throw new UsageError(`${workspace} is no longer in the repository that the run started in.`);
    this.#git = new Git(repository.root);
    const prefix = prefixOf(repository, workspace);
    this.#place = { git: this.#git, gitDir: repository.gitDir, workspace, prefix, snapshots, scratch };
    this.close();
    mkdirSync(scratch, { recursive: true });
  }

  /** Writes a commit on top of `onto`, or of HEAD, which nothing points to yet. */
  async write(
    work: Work,
    message: string,
    { onto, signs = false }: { onto?: string; signs?: boolean } = {},
  ): Promise<Written> {
    const parent = onto ?? (await this.#head());
    const { updates, leftOut } = await draftCommit(this.#place, parent, work);
    if (updates.size === 0) return { leftOut };
    return { commit: await this.#commitTree(parent, updates, message, signs), leftOut };
  }

  /** The same for the changes between two trees of the repository. It names the files in which they conflict. */
  async replay(trees: Record<"before" | "after" | "onto", string>, message: string): Promise<Written> {
    const [before, after, onto] = await Promise.all([
      commitListing(this.#git, trees.before),
      commitListing(this.#git, trees.after),
      commitListing(this.#git, trees.onto),
    ]);
    const { updates, conflicts: leftOut } = await carry(this.#git, { before, after, onto });
    if (updates.size === 0 || leftOut.length > 0) return { leftOut };
    return { commit: await this.#commitTree(trees.onto, updates, message, true), leftOut };
  }

  /** Runs `git commit`, with the user's hooks and signing, on an index that holds the work alone. */
  async commitAsUser(work: Work, message: string, newBranch?: string): Promise<Written> {
    const head = await this.#head();
    const { updates, leftOut } = await draftCommit(this.#place, head, work);
    if (updates.size === 0) return { leftOut };
    await this.#treeWith(head, updates);
    const env = {
      ...withoutProviderKeys(),
      ...(await missingIdentity(this.#git)),
      GIT_DIR: undefined,
      GIT_WORK_TREE: undefined,
      GIT_INDEX_FILE: this.#index,
    };
    const switchBack = newBranch === undefined ? undefined : await switchToNew(this.#git, newBranch);
    // In our process group, so that a hook or a signing key can ask at the terminal.
    const { failed, all } = await execa("git", ["commit", "--quiet", "--cleanup=whitespace", "--file=-"], {
      cwd: this.#git.cwd,
      env,
      extendEnv: false,
      input: message,
      all: true,
      reject: false,
    });
    const commit = await this.#resolve("HEAD");
    if (commit !== head) return { commit, leftOut };
    await switchBack?.();
    if (!failed) return { leftOut };
    throw new UsageError(
      `git commit failed, and nothing was committed:\n${all}\nFix that and commit again. For another message: --message TEXT`,
    );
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
    return this.#git.isAncestor(commit, "HEAD");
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

  get #index(): string {
    return join(this.#place.scratch, "index");
  }

  async #head(): Promise<string | undefined> {
    if (UNFINISHED.some((name) => existsSync(join(this.#place.gitDir, name))))
      throw new UsageError("The repository is in the middle of a merge or rebase.");
    return this.#resolve("HEAD");
  }

  /** If it `signs`, that is where the user's git signs every commit. */
  async #commitTree(
    parent: string | undefined,
    updates: Updates,
    message: string,
    signs: boolean,
  ): Promise<string> {
    const isSigned = signs && (await this.#git.ask(["config", "--bool", "commit.gpgSign"])) === "true";
    const tree = await this.#treeWith(parent, updates);
    const args = ["commit-tree", tree, ...(parent ? ["-p", parent] : []), ...(isSigned ? ["-S"] : [])];
    const commit = await commitAsAnyone(this.#git, args, message);
    this.#written = { commit, parent, subject: message.split("\n", 1).join("") };
    return commit;
  }

  async #parentOf(commit: string): Promise<string | undefined> {
    return commit === this.#written?.commit ? this.#written.parent : this.#resolve(`${commit}^`);
  }

  #resolve(name: string): Promise<string | undefined> {
    return this.#git.ask(["rev-parse", "--quiet", "--verify", name]);
  }

  async #treeWith(head: string | undefined, updates: Updates): Promise<string> {
    const git = this.#git.with(ownIndex(this.#index));
    if (head) await git.text(["read-tree", head]);
    await updateIndex(git, updates, head ?? "");
    return git.text(["write-tree"]);
  }
}

/** Runs a command of git's that makes a commit, even if git does not know who the user is. */
export async function commitAsAnyone(git: Git, args: string[], message: string): Promise<string> {
  return (await git.ask(args, message)) ?? git.with(await missingIdentity(git)).text(args, message);
}

/** Gives a function that goes back, and removes the branch. No file changes either way. */
async function switchToNew(git: Git, branch: string): Promise<() => Promise<void>> {
  const before = await git.ask(["symbolic-ref", "--quiet", "HEAD"]);
  await git.text(["switch", "--quiet", "--create", branch]);
  return async () => {
    await git.text(before ? ["symbolic-ref", "HEAD", before] : ["switch", "--quiet", "--detach"]);
    await git.text(["update-ref", "-d", `refs/heads/${branch}`]);
  };
}

async function missingIdentity(git: Git): Promise<Record<string, string>> {
  const env: Record<string, string> = {};
  for (const role of ["GIT_AUTHOR", "GIT_COMMITTER"]) {
    if (await git.ask(["var", `${role}_IDENT`])) continue;
    Object.assign(env, { [`${role}_NAME`]: STAND_IN.name, [`${role}_EMAIL`]: STAND_IN.email });
  }
  return env;
}
