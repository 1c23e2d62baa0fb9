import type { Ending, JobState, ScheduledJob } from "../../schema/batch/job.ts";
import { afterAttempt, nextMoves } from "./moves.ts";
import { type JobStates, stateOf, type Terms } from "./states.ts";

/** What differs between one machine and a fleet. */
export interface Driver {
  /** Takes the job as far as its share allows. A job's failure is an ending, and no error. */
  attempt(job: ScheduledJob, standing: JobState): Promise<Ending>;
  /** Comes before the change is acted on, and must put it on the board. */
  record(name: string, standing: JobState): void;
  /** Once true, nothing more starts. */
  isStopping(): boolean;
}

/** Applies the rules until no job runs and none can start. */
export function drive(terms: Terms, states: JobStates, driver: Driver): Promise<void> {
  return new Promise((resolve, reject) => {
    let running = 0;
    const start = async (job: ScheduledJob, standing: JobState): Promise<void> => {
      running++;
      const ending = await driver.attempt(job, standing);
      running--;
      driver.record(job.name, afterAttempt(job, stateOf(states, job.name), ending));
      advance();
    };
    const advance = (): void => {
      while (!driver.isStopping()) {
        const moves = nextMoves(terms, states);
        if (moves.length === 0) break;
        for (const [job, standing] of moves) {
          driver.record(job.name, standing);
          if (standing.status === "running") start(job, standing).catch(reject);
        }
      }
      if (running === 0) resolve();
    };
    advance();
  });
}
