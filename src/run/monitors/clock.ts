import { OutOfTime } from "../../util/interruptions.ts";

const TICK_MS = 100;
/** A longer gap between two ticks means that the process was stopped or the machine asleep, or else busy. */
const LONGEST_GAP_MS = 1000;

/** The time that a run is charged for, carried on from its earlier processes. */
export class Clock {
  readonly #deadline = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #milliseconds: number;
  #readAt = performance.now();
  #cpuAt = cpuMilliseconds();

  constructor(spentSeconds: number, limitSeconds = Number.POSITIVE_INFINITY) {
    this.#milliseconds = spentSeconds * 1000;
    this.#timer = setInterval(() => {
      if (this.seconds() >= limitSeconds) this.#deadline.abort(new OutOfTime("The time budget ran out."));
      this.#takeCpu();
    }, TICK_MS);
  }

  get deadline(): AbortSignal {
    return this.#deadline.signal;
  }

  seconds(): number {
    const now = performance.now();
    const gap = now - this.#readAt;
    this.#milliseconds += gap < LONGEST_GAP_MS ? gap : Math.min(gap, this.#takeCpu() + TICK_MS);
    this.#readAt = now;
    return this.#milliseconds / 1000;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  /** The processor time since the last call. Asking is too slow to do at every event. */
  #takeCpu(): number {
    const before = this.#cpuAt;
    this.#cpuAt = cpuMilliseconds();
    return this.#cpuAt - before;
  }
}

function cpuMilliseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
