import type { Outcome } from "../../schema/events/lifecycle.ts";
import type { Budget } from "../../schema/goal/goal.ts";
import { NOTHING_SPENT, type Spend } from "./spend.ts";

export type JobOutcome = Exclude<Outcome, "replied">;

/** All that the rules know of a job. */
export interface Entry {
  name: string;
  needs: string[];
  /** Its own limits. No share is larger. */
  budget: Budget;
}

export interface Terms {
  /** Each comes after those that it needs. */
  jobs: readonly Entry[];
  /** Bounds the sum over all jobs. */
  budget: Budget;
  parallel: number;
  /** Spent by jobs that have since been changed or taken out of the file. */
  retired: Spend;
}

export interface Standing {
  status: JobOutcome | "waiting" | "running" | "skipped";
  spent: Spend;
  /** What it may spend in all, while it runs. A waiting job that has one has used it up. */
  share?: Budget;
  reason?: string;
  /** The result of a job that is done. */
  commit?: string;
}

/** How an attempt at a job ended. */
export type Ending = Omit<Standing, "status" | "share"> & { status: JobOutcome };

/** How each job stands, by its name. */
export type Board = ReadonlyMap<string, Standing>;

export function standingOn(board: Board, name: string): Standing {
  return board.get(name) ?? { status: "waiting", spent: NOTHING_SPENT };
}

/** The commits that a job builds on. */
export function resultsFor({ buildsOn }: { buildsOn: string[] }, board: Board): string[] {
  return buildsOn.flatMap((need) => standingOn(board, need).commit ?? []);
}
