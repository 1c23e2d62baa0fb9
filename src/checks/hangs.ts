import { setTimeout as sleep } from "node:timers/promises";
import type { TestWatch } from "./watch.ts";

/** How long one test of a check may run before the check is stopped, in seconds. */
export interface TimeLimits {
  usual: number;
  /** For the tests that were stopped before. */
  byTest: Record<string, number>;
}

/** Short enough that a baseline and its trial in a copy leave the model at work within three minutes. */
export const FIRST_LIMITS: TimeLimits = { usual: 60, byTest: {} };

const LOOKS_PER_LIMIT = 12;
/** A test that was stopped may only be slow, and so may the ones after it. */
const GROWTH = { ofTheTest: 10, ofOthers: 2 };
/** A suite with one slow test usually has more. */
const MARGIN_OVER_SLOWEST = 3;

/** Tells a test that hangs from one that is slow, by giving it more time whenever it had to be stopped. */
export class HangTimer {
  #usual: number;
  readonly #byTest: Map<string, number>;
  readonly #running = new Map<string, { since: number; lastSeen: number }>();

  constructor({ usual, byTest }: TimeLimits) {
    this.#usual = usual;
    this.#byTest = new Map(Object.entries(byTest));
  }

  get limits(): TimeLimits {
    return { usual: this.#usual, byTest: Object.fromEntries(this.#byTest) };
  }

  /** Takes what is running at `now`, each with the seconds that it has run already. Gives the limit that one has passed. */
  look(running: ReadonlyMap<string, number>, now: number): number | undefined {
    for (const [id, { since, lastSeen }] of this.#running) {
      if (running.has(id)) continue;
      this.#usual = Math.max(this.#usual, Math.ceil((lastSeen - since) * MARGIN_OVER_SLOWEST));
      this.#running.delete(id);
    }
    let passed: number | undefined;
    for (const [id, already] of running) {
      const since = this.#running.get(id)?.since ?? now - already;
      this.#running.set(id, { since, lastSeen: now });
      const limit = Math.max(this.#usual, this.#byTest.get(id) ?? 0);
      if (now - since < limit) continue;
      this.#byTest.set(id, limit * GROWTH.ofTheTest);
      passed = limit;
    }
    if (passed !== undefined) this.#usual *= GROWTH.ofOthers;
    return passed;
  }
}

/** Why a command is to be stopped: a test has run for `seconds`, or a runner has begun none in that time. */
export interface Hang {
  of: "test" | "probe";
  seconds: number;
}

/** Resolves once the command hangs, or with nothing once `ended` aborts. */
export async function awaitHang(
  watch: TestWatch,
  timer: HangTimer,
  { ended, doubtsProbe }: { ended: AbortSignal; doubtsProbe: boolean },
): Promise<Hang | undefined> {
  const { usual } = timer.limits;
  const interval = usual / LOOKS_PER_LIMIT;
  // Time is counted in looks, so that a machine that slept does not wake to a hang.
  let silent = 0;
  for (let now = 0; ; now += interval) {
    await sleep(interval * 1000, undefined, { signal: ended }).catch(() => {});
    if (ended.aborted) return undefined;
    const { running, tests } = await watch.peek();
    const limit = timer.look(running, now);
    if (limit !== undefined) return { of: "test", seconds: limit };
    const isSilent = doubtsProbe && running.size + tests.length === 0 && (await watch.untested());
    silent = isSilent ? silent + 1 : 0;
    if (silent >= LOOKS_PER_LIMIT) return { of: "probe", seconds: usual };
  }
}
