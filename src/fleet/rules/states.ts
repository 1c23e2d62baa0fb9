import type { JobState, ScheduledJob } from "../../schema/batch/job.ts";
import { NOTHING_SPENT, type Spend } from "../../schema/batch/spend.ts";
import type { Budget } from "../../schema/goal/goal.ts";

export interface Terms {
  /** Each comes after those that it needs. */
  jobs: readonly ScheduledJob[];
  /** Bounds the sum over all jobs. */
  budget: Budget;
  parallel: number;
  /** Spent by jobs that have since been changed or taken out of the file. */
  retired: Spend;
}

/** How each job stands, by its name. */
export type JobStates = ReadonlyMap<string, JobState>;

export function stateOf(states: JobStates, name: string): JobState {
  return states.get(name) ?? { status: "waiting", spent: NOTHING_SPENT };
}

/** The commits that a job builds on. */
export function resultsFor({ buildsOn }: { buildsOn: string[] }, states: JobStates): string[] {
  return buildsOn.flatMap((need) => stateOf(states, need).commit ?? []);
}
