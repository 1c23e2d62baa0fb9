import { COMMAND } from "../../run/supervisor/roles.ts";
import { watchProcess } from "../../run/supervisor/watchdog.ts";
import type { Ending, JobMessage, Order } from "../../schema/batch/job.ts";
import type { Spend } from "../../schema/batch/spend.ts";
import { messageOf } from "../../util/errors.ts";
import { stateFolder } from "../../util/folders.ts";
import { spawn } from "../../util/spawn.ts";

const HUNG_SECONDS = 120;
/** Starting a process and warming it up is a third of a small job's time. After this many, whatever it leaked goes. */
const JOBS_A_PROCESS = 25;

/** On one machine, unless the user says otherwise. */
export const JOBS_AT_ONCE = 4;

/** The processes that carry out jobs. Each has one job at a time, so that a crash is no other job's. */
export class JobPool {
  readonly #idle: JobProcess[] = [];

  /** Makes one attempt. Throws if it came to no ending, and another might. */
  async attempt(order: Order, pausing: AbortSignal, onSpent: (spent: Spend) => void): Promise<Ending> {
    let child = this.#idle.pop();
    while (child && !child.isReusable) child = this.#idle.pop();
    child ??= new JobProcess();
    const last = await child.run(order, pausing, onSpent);
    if ("ending" in last && last.ending.status === "done" && child.isReusable) this.#idle.push(child);
    else await child.close();
    if ("ending" in last) return last.ending;
    throw new Error(last.trouble);
  }

  async close(): Promise<void> {
    await Promise.all(this.#idle.splice(0).map((child) => child.close()));
  }
}

type FinalMessage = Exclude<JobMessage, { spent: Spend }>;

class JobProcess {
  /** Out of reach of the terminal's signals. It pauses when it is told to, or when we die. */
  readonly #child = spawn([process.execPath, COMMAND, "_job"], {
    cwd: process.cwd(),
    env: { ...process.env, UNTILDONE_HOME: stateFolder(), TEMPORAL_API_KEY: undefined },
    stdio: ["ignore", "ignore", "pipe"],
    ipc: true,
  });
  readonly #ended = watchProcess(this.#child, HUNG_SECONDS, () => {});
  #orders = 0;

  get isReusable(): boolean {
    return this.#child.connected && this.#orders < JOBS_A_PROCESS;
  }

  run(order: Order, pausing: AbortSignal, onSpent: (spent: Spend) => void): Promise<FinalMessage> {
    const pause = (): void => this.#tell("pause");
    this.#orders++;
    this.#tell(order);
    if (pausing.aborted) pause();
    pausing.addEventListener("abort", pause);
    return new Promise((resolve) => {
      const finish = (last: FinalMessage): void => {
        pausing.removeEventListener("abort", pause);
        this.#child.off("message", hear);
        resolve(last);
      };
      const hear = (message: JobMessage | "alive"): void => {
        if (message === "alive") return;
        try {
          if ("spent" in message) onSpent(message.spent);
          else finish(message);
        } catch (error) {
          // Spend that cannot be recorded must stop.
          pause();
          finish({ trouble: messageOf(error) });
        }
      };
      this.#child.on("message", hear);
      void this.#ended.then((cause) => finish({ trouble: `The job's process died: ${cause}.` }));
    });
  }

  async close(): Promise<void> {
    this.#tell("leave");
    await this.#ended;
  }

  /** If it cannot be sent, the child is dead, which the watch learns anyway. */
  #tell(message: Order | "pause" | "leave"): void {
    this.#child.send(message, () => {});
  }
}
