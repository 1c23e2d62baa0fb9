// What goes through Temporal, and so into a workflow's history: no key, and nothing that a model or a command said.

import type { Job, JobState, Order } from "../../schema/batch/job.ts";
import type { Terms } from "../rules/states.ts";

export const WORKFLOW = "untildoneBatch";
export const STANDINGS_QUERY = "standings";

/** How each job stands, by its run. */
export type Standings = [run: string, standing: JobState][];

export interface Plan extends Omit<Terms, "jobs"> {
  v: number;
  /** A job names its goal by its place in `goals`, since a matrix repeats one many times. */
  jobs: (Omit<Job, "goal"> & { goal: number })[];
  goals: Job["goal"][];
  standings: Standings;
  remote: string;
  heartbeatSeconds: number;
}

/** What the activity is given. */
export interface Assignment extends Omit<Order, "remoteState"> {
  v: number;
  remote: string;
}

/** Outside `refs/heads`, so that no clone fetches it and no push starts a build. */
export function stateRefOf({ run }: Pick<Job, "run">): string {
  return `refs/untildone/runs/${run}`;
}
