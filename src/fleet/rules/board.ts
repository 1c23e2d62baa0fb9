import type { Entry, Standing } from "../../schema/batch/job.ts";
import { NOTHING_SPENT, type Spend } from "../../schema/batch/spend.ts";
import type { Budget } from "../../schema/goal/goal.ts";

export interface Terms {
  /** Each comes after those that it needs. */
  jobs: readonly Entry[];
  /** Bounds the sum over all jobs. */
  budget: Budget;
  parallel: number;
  /** Spent by jobs that have since been changed or taken out of the file. */
  retired: Spend;
}

/** How each job stands, by its name. */
export type Board = ReadonlyMap<string, Standing>;

export function standingOn(board: Board, name: string): Standing {
  return board.get(name) ?? { status: "waiting", spent: NOTHING_SPENT };
}

/** The commits that a job builds on. */
export function resultsFor({ buildsOn }: { buildsOn: string[] }, board: Board): string[] {
  return buildsOn.flatMap((need) => standingOn(board, need).commit ?? []);
}
