import { formatDuration } from "../../util/format.ts";

const TICK_MS = 250;
/** A longer gap between two ticks means that the machine slept, which few connections survive. */
const SLEEP_MS = 10_000;
const GRACE_AFTER_SLEEP_MS = 15_000;
/** How many times longer than silence a server may send nothing but signs of life. */
const KEEP_ALIVE_PATIENCE = 3;

/** Calls `giveUp`, with the reason, when a request has stopped getting anywhere. */
export class SilenceWatch {
  readonly #timer: NodeJS.Timeout;
  #limit: number;
  #tickedAt = Date.now();
  #sinceByte = 0;
  #sinceEvent = 0;
  #sinceSleep: number | undefined;

  constructor(limitSeconds: number, giveUp: (reason: string) => void) {
    this.#limit = limitSeconds * 1000;
    this.#timer = setInterval(() => {
      const reason = this.#tick();
      if (reason) giveUp(reason);
    }, TICK_MS);
  }

  /** Anything at all came, a keep-alive included. */
  heardByte(): void {
    this.#sinceByte = 0;
    this.#sinceSleep = undefined;
  }

  /** A part of the reply came. */
  heardEvent(): void {
    this.#sinceEvent = 0;
  }

  shorten(limitSeconds: number): void {
    this.#limit = Math.min(this.#limit, limitSeconds * 1000);
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #tick(): string | undefined {
    // The wall clock, because the monotonic one stands still through sleep on some systems.
    const gap = Date.now() - this.#tickedAt;
    this.#tickedAt += gap;
    if (gap > SLEEP_MS) this.#sinceSleep = 0;
    else if (this.#sinceSleep !== undefined) this.#sinceSleep += TICK_MS;
    this.#sinceByte += TICK_MS;
    this.#sinceEvent += TICK_MS;

    if ((this.#sinceSleep ?? 0) >= GRACE_AFTER_SLEEP_MS) return "nothing came after the machine woke";
    if (this.#sinceByte > this.#limit) return `nothing came for ${formatDuration(this.#limit / 1000)}`;
    const patience = this.#limit * KEEP_ALIVE_PATIENCE;
    return this.#sinceEvent > patience
      ? `only keep-alives came for ${formatDuration(patience / 1000)}`
      : undefined;
  }
}
