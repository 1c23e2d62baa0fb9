import { setTimeout as sleep } from "node:timers/promises";
import * as client from "../client/index.ts";
import { waitForJobLock } from "../client/job/lock.ts";
import { JOBS_AT_ONCE, JobPool } from "../client/job/pool.ts";
import type { Ending, Job, JobState } from "../schema/batch/job.ts";
import { limitsIn, mostOf } from "../schema/batch/spend.ts";
import { messageOf } from "../util/errors.ts";
import type { Batch } from "./batch.ts";
import { observed } from "./by-hand.ts";
import { drive } from "./rules/drive.ts";
import { resultsFor } from "./rules/states.ts";

const ATTEMPTS = 3;
const BACKOFF_MS = 1000;

export interface Running {
  pausing: AbortSignal;
  parallel?: number;
  onWarning(message: string): void;
}

/** Runs the batch on this machine, until it has ended or `pausing` has paused it. */
export async function runLocally(batch: Batch, running: Running): Promise<void> {
  const { pausing, parallel = JOBS_AT_ONCE } = running;
  if (limitsIn(batch.record.budget).length > 0) await waitForLiveRuns(batch, running);
  countSpentByHand(batch);
  const pool = new JobPool();
  await drive(batch.terms(parallel), batch.states, {
    attempt: ({ name }, standing) => attemptWithRetries(batch, pool, batch.job(name), standing, pausing),
    record: (name, standing) => batch.set(name, standing),
    isStopping: () => pausing.aborted,
  }).finally(() => pool.close());
}

/** A run that lives outside the batch spends from an old share, so what is left is known only once it has stopped. */
async function waitForLiveRuns(batch: Batch, { pausing, onWarning }: Running): Promise<void> {
  for (const run of batch.byRun.keys()) {
    if (!client.isAtWork(run)) continue;
    onWarning(
      `Waiting for run ${run}, which spends from the budget. To hand it over: untildone pause ${run}`,
    );
    (await waitForJobLock(run, pausing))?.release();
  }
}

/** The user may have resumed a job's run since the last start, or answered it. */
function countSpentByHand(batch: Batch): void {
  for (const [run, standing] of batch.byRun) {
    const now = standing.status === "done" ? undefined : observed(run);
    if (now) batch.setRun(run, { ...standing, spent: mostOf(standing.spent, now.state.spent) });
  }
}

/** Tries again after a crash, or a remote that did not answer. */
async function attemptWithRetries(
  batch: Batch,
  pool: JobPool,
  job: Job,
  standing: JobState,
  pausing: AbortSignal,
): Promise<Ending> {
  const results = resultsFor(job, batch.states);
  let { spent } = standing;
  for (let attempt = 1; !pausing.aborted; attempt++) {
    try {
      return await pool.attempt({ job, share: standing.share ?? {}, spent, results }, pausing, (now) => {
        spent = now;
        batch.set(job.name, { ...standing, spent });
      });
    } catch (error) {
      if (attempt === ATTEMPTS) return { status: "failed", spent, reason: messageOf(error) };
      await sleep(BACKOFF_MS * attempt);
    }
  }
  return { status: "paused", spent };
}
