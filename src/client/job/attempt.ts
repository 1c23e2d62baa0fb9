import { rmSync } from "node:fs";
import type { Ending, Order } from "../../schema/batch/job.ts";
import { excessOf, limitsIn, NOTHING_SPENT, type Spend, sumOf, used } from "../../schema/batch/spend.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { Budget } from "../../schema/goal/goal.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { UsageError } from "../../util/errors.ts";
import { maskSecrets } from "../../util/masking.ts";
import { Conflict } from "./base.ts";
import { waitForJobLock } from "./lock.ts";
import { isOvertaken } from "./merge.ts";
import { moveBackIn } from "./move.ts";
import { pursueJob, storedState } from "./pursue.ts";
import { JobRepository } from "./repository.ts";
import type { WriteReport } from "./result.ts";
import { resultsOf, writeResult } from "./result.ts";
import { StateRemote } from "./state-remote.ts";

const CHARGING = /^(reply|summary|round|run)\./;

/** Takes a job from wherever it stopped to an ending. Every part of it is safe to do again. */
export class Attempt {
  readonly #folder: RunFolder;
  readonly #repository: JobRepository;
  readonly #stateRemote: StateRemote | undefined;
  #spent: Spend;
  /** Spent by an attempt whose journal is gone, as when a machine died in the middle of a round. */
  #lost = NOTHING_SPENT;

  constructor(
    private readonly order: Order,
    private readonly pausing: AbortSignal,
    private readonly onSpent: (spent: Spend) => void,
    private readonly writeReport: WriteReport,
  ) {
    this.#folder = new RunFolder(order.job.run);
    this.#repository = new JobRepository(order);
    this.#stateRemote =
      order.remoteState && new StateRemote(order.remoteState, this.#folder, this.#repository);
    this.#spent = order.spent;
  }

  /** Throws if it came to no ending, and another attempt might. */
  async run(): Promise<Ending> {
    const lock = await waitForJobLock(this.#folder.id, this.pausing);
    if (!lock) return { status: "paused", spent: this.#spent };
    try {
      await this.#repository.refresh();
      this.#spent = (await this.#stateRemote?.claim(this.#spent)) ?? this.#spent;
      const ending = await this.#reach().catch(endingFor);
      if (ending.status !== "done") await this.#save(`End ${ending.status}\n\n${ending.reason}`);
      // In a fleet the remote has it all, and the next attempt may be anywhere.
      if (ending.status === "done" || this.#stateRemote) await this.#repository.clearWorktree();
      return { ...ending, spent: this.#spent };
    } catch (error) {
      if (this.#stateRemote) await this.#repository.clearWorktree().catch(() => {});
      return { ...endingFor(error), spent: this.#spent };
    } finally {
      lock.release();
    }
  }

  async #reach(): Promise<Omit<Ending, "spent">> {
    const [folder, repository, stateRemote] = [this.#folder, this.#repository, this.#stateRemote];
    this.#recount();
    const delivered = await repository.delivered(resultsOf(folder));
    if (delivered) return { status: "done", commit: delivered };
    if (await isOvertaken(folder, repository)) await this.#startAnew();

    let saving = Promise.resolve();
    const state = await pursueJob(this.order, {
      folder,
      repository,
      budget: budgetOf(this.order, this.#lost),
      pausing: this.pausing,
      moveIn: (state) => (stateRemote ? stateRemote.moveIn() : moveBackIn(folder, repository, state)),
      onEvent: ({ type }, state) => CHARGING.test(type) && this.#count(state),
      // One at a time, since the rounds of several attempts can end together.
      afterRound: () =>
        (saving = saving.then(() => this.#save(`Finish round ${this.#spent.rounds - this.#lost.rounds}`))),
    });
    // The run takes a push that failed for its own failure. Here it is only this attempt's.
    await saving;
    const { outcome = "failed", reason } = state.ending ?? {};
    if (outcome !== "done" && outcome !== "replied") return { status: outcome, reason };
    const commit = await writeResult(this.order.job, folder, state, this.writeReport);
    await this.#save("End done");
    return { status: "done", commit: await repository.publish(commit, resultsOf(folder)) };
  }

  /** Drops the run. What it spent still counts. */
  async #startAnew(): Promise<void> {
    await this.#repository.clearWorktree();
    rmSync(this.#folder.path, { recursive: true, force: true });
    await this.#stateRemote?.startAnew();
    this.#recount();
  }

  #recount(): void {
    const state = storedState(this.#folder);
    this.#lost = excessOf(this.#spent, state?.spent ?? NOTHING_SPENT);
    this.#count(state);
  }

  #count(state?: RunState): void {
    this.#spent = sumOf([this.#lost, state?.spent ?? NOTHING_SPENT]);
    this.onSpent(this.#spent);
  }

  async #save(message: string): Promise<void> {
    await this.#stateRemote?.save(this.#spent, maskSecrets(message).replaceAll("\0", ""), this.pausing);
  }
}

/** Only what the user must fix ends a job. Anything else is thrown on. */
function endingFor(error: unknown): Omit<Ending, "spent"> {
  if (!(error instanceof UsageError)) throw error;
  return { status: error instanceof Conflict ? "blocked" : "failed", reason: error.message };
}

function budgetOf({ job, share }: Order, lost: Spend): Budget {
  const limits = limitsIn({ ...job.budget, ...share });
  return Object.fromEntries(limits.map(([limit, total]) => [limit, Math.max(0, total - used(lost, limit))]));
}
