import { setTimeout as sleep } from "node:timers/promises";
import { isLive } from "../run/status.ts";
import { loadRun } from "../store/checkpoint.ts";
import { firstLine } from "../store/journal-reader.ts";
import { RunFolder } from "../store/run-folder.ts";
import { messageOf, UsageError } from "../util/errors.ts";
import type { Batch } from "./batch.ts";
import { Crew, JOBS_AT_ONCE } from "./job/crew.ts";
import type { Job } from "./job/job.ts";
import { waitForTurn } from "./job/turn.ts";
import { type Ending, resultsFor, type Standing } from "./rules/board.ts";
import { drive } from "./rules/drive.ts";
import { limitsIn } from "./rules/shares.ts";
import { mostOf } from "./rules/spend.ts";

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
  if (limitsIn(batch.record.budget).length > 0) await outwaitLiveRuns(batch, running);
  countSpentByHand(batch);
  const crew = new Crew();
  await drive(batch.terms(parallel), batch.board, {
    attempt: ({ name }, standing) => persist(batch, crew, batch.job(name), standing, pausing),
    record: (name, standing) => batch.set(name, standing),
    isStopping: () => pausing.aborted,
  }).finally(() => crew.dismiss());
}

/** A run that lives outside the batch spends from an old share, so what is left is known only once it has stopped. */
async function outwaitLiveRuns(batch: Batch, { pausing, onWarning }: Running): Promise<void> {
  for (const run of batch.byRun.keys()) {
    const folder = new RunFolder(run);
    if (!isLive(folder)) continue;
    onWarning(
      `Waiting for run ${run}, which spends from the budget. To hand it over: untildone pause ${run}`,
    );
    (await waitForTurn(folder, pausing))?.release();
  }
}

/** The user may have resumed a job's run since the last start, or answered it. */
function countSpentByHand(batch: Batch): void {
  for (const [run, standing] of batch.byRun) {
    const folder = new RunFolder(run);
    if (standing.status === "done" || !firstLine(folder.journal)) continue;
    try {
      batch.setRun(run, { ...standing, spent: mostOf(standing.spent, loadRun(folder).state.spent) });
    } catch (error) {
      // A damaged journal fails its own job, and no other.
      if (!(error instanceof UsageError)) throw error;
    }
  }
}

/** Tries again after a crash, or a remote that did not answer. */
async function persist(
  batch: Batch,
  crew: Crew,
  job: Job,
  standing: Standing,
  pausing: AbortSignal,
): Promise<Ending> {
  const results = resultsFor(job, batch.board);
  let { spent } = standing;
  for (let attempt = 1; !pausing.aborted; attempt++) {
    try {
      return await crew.attempt({ job, share: standing.share ?? {}, spent, results }, pausing, (now) => {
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
