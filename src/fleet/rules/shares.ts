import type { JobState, ScheduledJob } from "../../schema/batch/job.ts";
import { limitsIn, type Spend, sumOf, used } from "../../schema/batch/spend.ts";
import type { Limit } from "../../schema/fold/budget.ts";
import type { Budget } from "../../schema/goal/goal.ts";
import { type JobStates, stateOf, type Terms } from "./states.ts";

/** Less than this is not worth starting a run for. */
const SMALLEST: Record<Limit, number> = { time: 1, cost: 0.0001, tokens: 1, steps: 1, rounds: 1 };
/** Sums of dollars and seconds are not exact. */
const ROUNDING = 1e-9;

/** What is left of a batch's budget, once each running job has its share, and each other what it spent. */
export class BudgetPool {
  readonly #accounts: { limit: Limit; free: number; least: number }[];
  #claimants: number;

  constructor({ jobs, budget, retired }: Terms, states: JobStates) {
    const standings = jobs.map(({ name }) => stateOf(states, name));
    const spent = sumOf([retired, ...standings.map(({ spent }) => spent)]);
    this.#claimants = standings.filter(({ status }) => status === "waiting").length;
    this.#accounts = limitsIn(budget).map(([limit, total]) => ({
      limit,
      free: standings.reduce((free, one) => free - heldBy(one, limit), total - used(retired, limit)),
      // A run passes its limit by the request in flight, so a share should pay for at least one.
      least: Math.max(SMALLEST[limit], used(spent, limit) / Math.max(spent.steps, 1)),
    }));
  }

  /** Reserves an equal part of what is left, on top of what the job has spent. Undefined if too little is. */
  reserve({ budget, queue }: ScheduledJob, { spent, share: usedUp }: JobState): Budget | undefined {
    const isShort = this.#accounts.some(({ free, least }) => free < least);
    // One that was cut short, or a merge, may need only its checks, and those cost nothing.
    const mayBeFree = (spent.steps > 0 || queue !== undefined) && !usedUp;
    if (isShort && !mayBeFree) return undefined;

    const share: Budget = {};
    for (const account of this.#accounts) {
      const { limit, free, least } = account;
      const part = isShort ? 0 : Math.max(free / this.#claimants, least);
      const whole = limit === "cost" || limit === "time" ? part : Math.floor(part);
      const amount = Math.min(used(spent, limit) + whole, budget[limit] ?? Number.POSITIVE_INFINITY);
      account.free -= Math.max(0, amount - used(spent, limit));
      share[limit] = amount;
    }
    this.#claimants--;
    return share;
  }
}

/** Whether nothing but its share has stopped a job, so that more of the batch's budget would help. */
export function hasOutgrown({ budget }: ScheduledJob, share: Budget, spent: Spend): boolean {
  const reaches = (limits: Budget): boolean =>
    limitsIn(limits).some(([limit, amount]) => used(spent, limit) >= amount - ROUNDING);
  return reaches(share) && !reaches(budget);
}

function heldBy({ status, spent, share }: JobState, limit: Limit): number {
  return Math.max(used(spent, limit), status === "running" ? (share?.[limit] ?? 0) : 0);
}
