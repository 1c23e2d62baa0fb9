import { setTimeout as sleep } from "node:timers/promises";
import * as client from "../../client/index.ts";
import { Feed } from "./feed.ts";
import { failure, type Output } from "./output.ts";

/** How soon a resume from another surface is noticed. */
const POLL_MS = 500;

/** Follows one goal over all of its processes, whoever starts them, as a person who can answer its questions. */
export class GoalWatcher {
  readonly feed: Feed;
  readonly #leaving = new AbortController();
  #following: Promise<void> | undefined;

  constructor(
    readonly run: string,
    private readonly show: (output: Output) => void,
  ) {
    this.feed = new Feed(show);
  }

  /** Resolves when the run is no longer at work. Undefined if it is not now. */
  get work(): Promise<void> | undefined {
    return this.#following;
  }

  async begin({ past }: { past: boolean }): Promise<void> {
    if (past) this.feed.skipTo(this.run);
    await this.look();
    void this.#poll();
  }

  /** Shows all that has happened so far, and follows the run if it is at work. */
  async look(): Promise<void> {
    await this.feed.catchUp(this.run);
    this.#followIfAtWork();
  }

  async leave(): Promise<void> {
    this.#leaving.abort();
    await this.#following;
  }

  async #poll(): Promise<void> {
    while (!this.#leaving.signal.aborted) {
      await sleep(POLL_MS, undefined, { ref: false });
      this.#followIfAtWork();
    }
  }

  #followIfAtWork(): void {
    if (this.#following || this.#leaving.signal.aborted || !client.isAtWork(this.run)) return;
    this.#following = this.#follow()
      .catch((error) => {
        this.#leaving.abort();
        this.show(failure(error));
      })
      .finally(() => {
        this.#following = undefined;
        this.show({ type: "changed" });
      });
    this.show({ type: "changed" });
  }

  async #follow(): Promise<void> {
    const { feed, run } = this;
    const { signal } = this.#leaving;
    for await (const update of client.subscribe(run, { after: feed.state.seq, answers: true, signal }))
      feed.take(update);
    if (!feed.state.ending && !signal.aborted)
      this.show(failure("The run's process died. Go on with: /goal resume"));
  }
}
