import { join } from "node:path";
import { notices } from "../../agent/notices.ts";
import { tell } from "../../agent/tell.ts";
import { makeCopy, surveyStart } from "../../checks/copy/copy.ts";
import { startingStateOf } from "../../phases/checking/run-checks.ts";
import type { RunContext } from "../../phases/context.ts";
import { stopServers } from "../../phases/extensions.ts";
import { workbenchOf } from "../../phases/workbench.ts";
import type { CheckQueue } from "../../process/check-queue.ts";
import { AttemptJournal } from "../../store/attempt-journal.ts";
import { Evidence } from "../../store/evidence.ts";
import { settleOpenCalls } from "../../tools/interrupted.ts";
import { takeSnapshot } from "../../workspace/tracking/files.ts";
import { contextOf } from "../context.ts";
import { shellOf } from "../shell.ts";

interface Order {
  number: number;
  queue: CheckQueue;
  /** Aborts when another attempt has won. */
  stopping: AbortSignal;
}

/**
 * Does `work` as one attempt, in a new copy of its newest snapshot. The copy is in a temporary folder of its own,
 * which other attempts' sandboxes do not show, and which goes with this process however that ends.
 */
export async function inAttempt<T>(
  run: RunContext,
  { number, queue, stopping }: Order,
  work: (attempt: RunContext) => Promise<T>,
): Promise<T> {
  const journal = new AttemptJournal(run.journal, number);
  const { tree, spent } = journal.state;
  if (tree === null) throw new Error("An attempt was started before the first snapshot.");
  const pausing = AbortSignal.any([run.pausing, stopping]);
  const copier = shellOf(run.journal);
  try {
    const source = { workspace: run.workspace, snapshots: run.snapshots, tree, start: startingStateOf(run) };
    const setup = journal.state.goal?.setup;
    const { path: cwd, env, failure } = await makeCopy({ ...source, setup, shell: copier, signal: pausing });
    if (failure) throw new Error(`Its copy of the files could not be set up: ${failure}`);
    const snapshots = await run.snapshots.ofCopy(cwd, tree, join(copier.temp, "ledger.jsonl"));
    const start = new Evidence(journal.folder).put(await surveyStart({ workspace: cwd, snapshots, tree }));
    journal.record({ type: "attempt.copied", workspace: cwd, start });

    const { supplied, audience } = run;
    const attempt = await contextOf(journal, {
      shell: shellOf(journal, { env, queue }),
      snapshots,
      // Several streams of text would run into one another.
      supplied: { ...supplied, onText: undefined },
      audience,
      pausing,
      outOfTime: run.working,
    });
    try {
      settleOpenCalls(workbenchOf(attempt), { keepTasks: true });
      await takeSnapshot(attempt, "verify");
      if (spent.steps > 0) tell(journal, notices.moved(cwd));
      return await work(attempt);
    } finally {
      await stopServers(attempt);
      await attempt.shell.close();
      await attempt.tracker.close();
    }
  } finally {
    await copier.close();
  }
}
