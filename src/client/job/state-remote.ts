import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { RemoteState } from "../../schema/batch/job.ts";
import { mostOf, NOTHING_SPENT, type Spend } from "../../schema/batch/spend.ts";
import { parseVersioned, versioned } from "../../schema/batch/versioned.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { commitAsAnyone } from "../../workspace/commits.ts";
import type { Git } from "../../workspace/git.ts";
import { refsAt, remoteGit } from "../../workspace/remote-git.ts";
import { createStore } from "../../workspace/snapshots/store.ts";
import { MANIFEST, pack, unpack } from "./archive.ts";
import { bundleCommits, moveIn } from "./move.ts";
import type { JobRepository } from "./repository.ts";

/** With the wait doubling from a second, this outlasts four minutes without the remote. */
const TRIES = 9;

interface Manifest {
  turn: number;
  /** With what was lost on the way, which the journal does not show. */
  spent: Spend;
  /** The commit at which the worktree stood. */
  head?: string;
}

/** A later attempt has the job. */
class Superseded extends Error {
  override readonly message = "Another worker has taken the job over.";
}

/**
 * Hands a run from worker to worker, as a line of commits on one ref of the state remote. An attempt begins by
 * adding a commit, and no push is forced. So whatever an earlier attempt pushes after that, git refuses.
 */
export class StateRemote {
  readonly #git: Git;
  #manifest: Manifest;
  #tip: string | undefined;

  constructor(
    private readonly remoteState: RemoteState,
    private readonly folder: RunFolder,
    private readonly repository: JobRepository,
  ) {
    this.#git = remoteGit(folder.snapshots).with({ GIT_DIR: "." });
    this.#manifest = { turn: remoteState.turn, spent: NOTHING_SPENT };
  }

  /** Replaces what this machine has of the run by what the remote has. Gives what it has spent. */
  async claim(spent: Spend): Promise<Spend> {
    const { folder, remoteState } = this;
    await this.repository.clearWorktree();
    for (;;) {
      rmSync(folder.path, { recursive: true, force: true });
      this.#tip = await this.#fetch();
      if (this.#tip) {
        await unpack(folder, this.#tip);
        const found = parseVersioned<Manifest>(readFileSync(folder.file(MANIFEST), "utf8"), remoteState.ref);
        if (found.turn > remoteState.turn) throw new Superseded();
        this.#manifest = { ...found, turn: remoteState.turn };
      }
      // Refused, if the attempt before this one has just finished a round. That round is worth having.
      if (await this.#push(await this.#commit(spent, "Take the job"))) return this.#manifest.spent;
    }
  }

  /** For a run whose folder has been removed: the next save replaces what the remote has of it. */
  async startAnew(): Promise<void> {
    if ((await this.#fetch()) !== this.#tip) throw new Superseded();
    this.#manifest.head = undefined;
  }

  /** Gives the run its worktree on this machine. */
  moveIn(): Promise<void> {
    return moveIn(this.folder, this.repository, this.#manifest.head);
  }

  /** Returns once the remote has the run as it is now. Throws if the job is no longer this attempt's. */
  async save(spent: Spend, message: string, pausing: AbortSignal): Promise<void> {
    // A run that could not start has removed its folder.
    if (!existsSync(this.folder.snapshots) && (await this.#fetch()) !== this.#tip) throw new Superseded();
    this.#manifest.head = (await bundleCommits(this.folder, this.repository)) ?? this.#manifest.head;
    const commit = await this.#commit(spent, message);
    for (let tries = 1; ; tries++) {
      const isTaken = await this.#push(commit).catch((error) => {
        if (tries === TRIES || pausing.aborted) throw error;
      });
      if (isTaken === true) return;
      if (isTaken === false) throw new Superseded();
      await sleep(500 * 2 ** tries, undefined, { signal: pausing }).catch(() => {});
    }
  }

  async #fetch(): Promise<string | undefined> {
    const { remote, ref } = this.remoteState;
    this.folder.create();
    createStore(this.folder.snapshots);
    if (!(await this.#remoteTip())) return undefined;
    await this.#git.text(["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--", remote, ref]);
    return this.#git.text(["rev-parse", "FETCH_HEAD"]);
  }

  async #commit(spent: Spend, message: string): Promise<string> {
    this.#manifest.spent = mostOf(this.#manifest.spent, spent);
    writeFileSync(this.folder.file(MANIFEST), versioned(this.#manifest));
    const args = ["commit-tree", await pack(this.folder), ...(this.#tip ? ["-p", this.#tip] : [])];
    return commitAsAnyone(this.#git, args, `${message}\n`);
  }

  /** False if another attempt has pushed since this one last did. */
  async #push(commit: string): Promise<boolean> {
    const { remote, ref } = this.remoteState;
    try {
      await this.#git.text(["push", "--quiet", "--no-follow-tags", "--", remote, `${commit}:${ref}`]);
    } catch (error) {
      // The push may have arrived, and only its answer been lost.
      const tip = await this.#remoteTip();
      if (tip === this.#tip) throw error;
      if (tip !== commit) return false;
    }
    this.#tip = commit;
    return true;
  }

  async #remoteTip(): Promise<string | undefined> {
    const { remote, ref } = this.remoteState;
    return (await refsAt(this.#git, remote, [ref])).get(ref);
  }
}
