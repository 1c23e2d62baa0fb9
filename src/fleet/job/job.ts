import type { Budget } from "../../schema/goal/goal.ts";
import type { GoalOverrides } from "../../schema/request.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import type { Ending, Entry } from "../rules/board.ts";
import type { Spend } from "../rules/spend.ts";

/** A job as plain data that is complete: any machine can carry it out. */
export interface Job extends Entry {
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
}

/** One attempt at a job. */
export interface Order {
  job: Job;
  share: Budget;
  /** The most that the job is known to have spent, which may be more than its journal shows. */
  spent: Spend;
  /** The results of the jobs that it builds on. */
  results: string[];
  leg?: Leg;
}

/** In a fleet: where the run's state is kept. Of two attempts, the one with the higher `turn` has the say. */
export interface Leg {
  remote: string;
  ref: string;
  turn: number;
}

/** What a job's process tells the one that started it. Another attempt may get past `trouble`. */
export type News = { spent: Spend } | { ending: Ending } | { trouble: string };

export function branchOf({ name }: Pick<Job, "name">): string {
  return `untildone/${name}`;
}
