import { setImmediate as yieldToOthers } from "node:timers/promises";
import * as client from "../../client/index.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { messageOf } from "../../util/errors.ts";
import { statusFor } from "./status.ts";

/** A long journal is read without waiting for anything, and would keep other calls from being served. */
const EVENTS_BETWEEN_YIELDS = 200;

interface Subscription {
  /** Of the last event that was sent. */
  after: number;
  answers: boolean;
  stop: AbortController;
  /** Called once it has sent the events that the run had when it was opened, or never will. */
  onCaughtUp(): void;
}

/** The runs that one connection follows. */
export class Subscriptions {
  readonly #open = new Map<string, { stop: AbortController; caughtUp: Promise<void> }>();

  /** `notify` resolves once the message has left, so that a slow reader costs no memory. */
  constructor(private readonly notify: (method: string, params: object) => Promise<void>) {}

  /** Replaces any earlier subscription to that run. Nothing is sent until the call is `answered`. */
  open(run: RunState, from: Pick<Subscription, "after" | "answers">, answered: Promise<void>): void {
    this.close(run.id);
    const stop = new AbortController();
    const caughtUp = new Promise<void>((onCaughtUp) => {
      answered
        .then(() => this.#follow(run, { ...from, stop, onCaughtUp }))
        .catch(async (error) => {
          if (!stop.signal.aborted) await this.notify("lost", { run: run.id, reason: messageOf(error) });
        })
        .finally(onCaughtUp);
    });
    this.#open.set(run.id, { stop, caughtUp });
  }

  close(run: string): void {
    this.#open.get(run)?.stop.abort();
    this.#open.delete(run);
  }

  async caughtUp(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ caughtUp }) => caughtUp));
  }

  closeAll(): void {
    for (const run of this.#open.keys()) this.close(run);
  }

  async #follow(run: RunState, subscription: Subscription): Promise<void> {
    const { signal } = subscription.stop;
    while (!signal.aborted) {
      await this.#relay(run, subscription);
      const observed = client.status(run.id);
      if (client.isAtWork(run.id) || observed.state.seq > subscription.after) continue;
      if (!signal.aborted) await this.notify("idle", statusFor(observed));
      subscription.onCaughtUp();
      await client.untilChanged(run.id, subscription.after, signal);
    }
  }

  /** Until the run has no process. */
  async #relay(run: RunState, subscription: Subscription): Promise<void> {
    const { after, answers, stop, onCaughtUp } = subscription;
    const noteProgress = (): void => {
      if (subscription.after >= run.seq && client.isAtWork(run.id)) onCaughtUp();
    };
    noteProgress();
    for await (const update of client.subscribe(run.id, { after, answers, signal: stop.signal })) {
      if (stop.signal.aborted) return;
      if ("text" in update) {
        await this.notify("text", { run: run.id, text: update.text });
        continue;
      }
      const { event } = update;
      await this.notify("event", event);
      subscription.after = event.seq;
      if (event.seq === run.seq) noteProgress();
      if (event.seq % EVENTS_BETWEEN_YIELDS === 0) await yieldToOthers();
    }
  }
}
