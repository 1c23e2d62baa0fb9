import type { Outcome } from "../events/lifecycle.ts";
import type { GivenCheck } from "../goal/given-checks.ts";
import type { Budget } from "../goal/goal.ts";
import type { GoalOverrides } from "../request.ts";
import type { Settings } from "../settings/schema.ts";
import type { Spend } from "./spend.ts";

/** A job as plain data that is complete: any machine can carry it out. */
export interface Job extends ScheduledJob {
  /** The id of its run. It follows from the job's content, so that a changed job is a new run. */
  run: string;
  /** A git URL, or the path of a repository. */
  repo: string;
  /** Whether `repo` is a working copy on the machine where the batch was started. */
  isCheckout: boolean;
  /** The way down from the repository's top to the workspace. */
  folder: string;
  /** The commit to start from. A job that builds on others and names no ref has none. */
  start?: string;
  /** The needs that are in the same repository. */
  buildsOn: string[];
  goal: { objective: string } | { file: string; text: string };
  overrides: Omit<GoalOverrides, "budget">;
  settings: Settings;
  merge?: Merge;
}

/** Makes a job one that merges another's result into a branch. Its goal follows from the two, once it starts. */
export interface Merge {
  into: string;
  job: Pick<Job, "name" | "run" | "folder">;
  /** Of the repository's jobs that have hidden checks, which no branch holds. */
  hidden: (Pick<Job, "run" | "folder"> & { checks: GivenCheck[] })[];
}

/** One attempt at a job. */
export interface Order {
  job: Job;
  share: Budget;
  /** The most that the job is known to have spent, which may be more than its journal shows. */
  spent: Spend;
  /** The results of the jobs that it builds on. */
  results: string[];
  remoteState?: RemoteState;
}

/** In a fleet: where the run's state is kept. Of two attempts, the one with the higher `turn` has the say. */
export interface RemoteState {
  remote: string;
  ref: string;
  turn: number;
}

/** What a job's process tells the one that started it. Another attempt may get past `trouble`. */
export type JobMessage = { spent: Spend } | { ending: Ending } | { trouble: string };

export function branchOf({ name, merge }: { name: string; merge?: Pick<Merge, "into"> }): string {
  return merge?.into ?? `untildone/${name}`;
}

export type JobOutcome = Exclude<Outcome, "replied">;

/** All that the rules know of a job. */
export interface ScheduledJob {
  name: string;
  needs: string[];
  /** Its own limits. No share is larger. */
  budget: Budget;
  /** Of a merge: the repository. Its merges take turns, in the order of the list. */
  queue?: string;
}

export interface JobState {
  status: JobOutcome | "waiting" | "running" | "skipped";
  spent: Spend;
  /** What it may spend in all, while it runs. A waiting job that has one has used it up. */
  share?: Budget;
  reason?: string;
  /** The result of a job that is done. */
  commit?: string;
}

/** How an attempt at a job ended. */
export type Ending = Omit<JobState, "status" | "share"> & { status: JobOutcome };
