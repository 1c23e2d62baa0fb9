import { EventEmitter, once } from "node:events";
import { availableParallelism } from "node:os";

/** What the system says when a port or a socket is taken, as the usual runtimes print it. */
const PORT_TAKEN = /EADDRINUSE|address (is )?already in use|AddrInUse/i;

interface Stoppable {
  stop(): Promise<void>;
}

/** Lets the attempts of a run take turns at the machine's cores, and at its ports. */
export class CheckQueue {
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #waiting: symbol[] = [];
  #running = 0;
  #limit: number;
  #lastServices: Stoppable | undefined;

  /** Test runners use several cores each. Services have fixed ports, so only one attempt can have them. */
  constructor(readonly hasServices: boolean) {
    this.#limit = hasServices ? 1 : Math.max(2, Math.floor(availableParallelism() / 2));
  }

  /** Does `work` when it is the turn of the attempt that has these services. Another's are stopped first. */
  async inTurn<T>(services: Stoppable, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    await this.#enter(signal);
    try {
      if (this.hasServices && this.#lastServices !== services) await this.#lastServices?.stop();
      this.#lastServices = services;
      return await work();
    } finally {
      this.#running--;
      this.#changes.emit("change");
    }
  }

  /** The same for a check. One that finds its port taken runs again alone, as all checks do from then on. */
  async check<T extends { exitCode: number | null; output: string }>(
    services: Stoppable,
    signal: AbortSignal,
    work: () => Promise<T>,
  ): Promise<T> {
    const wasAlone = this.#limit === 1;
    const result = await this.inTurn(services, signal, work);
    if (wasAlone || result.exitCode === 0 || !PORT_TAKEN.test(result.output)) return result;
    this.#limit = 1;
    return this.inTurn(services, signal, work);
  }

  async #enter(signal: AbortSignal): Promise<void> {
    const ticket = Symbol();
    this.#waiting.push(ticket);
    try {
      while (this.#waiting[0] !== ticket || this.#running >= this.#limit)
        await once(this.#changes, "change", { signal }).catch(() => signal.throwIfAborted());
      this.#running++;
    } finally {
      this.#waiting.splice(this.#waiting.indexOf(ticket), 1);
      this.#changes.emit("change");
    }
  }
}
