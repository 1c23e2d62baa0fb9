import { createActor, toPromise } from "xstate";
import { notices } from "../../agent/notices.ts";
import { blockedBy } from "../../machine/conditions.ts";
import type { PhaseEvent } from "../../machine/phase.ts";
import { attemptCount, winnerOf } from "../../machine/race.ts";
import { settleFiles } from "../../phases/checking/in-place.ts";
import { type GoalRun, goalRunOf, type RunContext } from "../../phases/context.ts";
import { workbenchOf } from "../../phases/workbench.ts";
import { CheckQueue } from "../../process/check-queue.ts";
import { AttemptOutcome } from "../../schema/events/attempts.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { warnAtStart } from "../../store/warn.ts";
import { settleOpenCalls } from "../../tools/interrupted.ts";
import { messageOf } from "../../util/errors.ts";
import { Paused } from "../../util/interruptions.ts";
import { attemptFor } from "../phases.ts";
import { createWorker } from "../worker/create-worker.ts";
import { inAttempt } from "./copy.ts";
import { namedWorkers } from "./workers.ts";

/** Runs an `attempt` machine for each attempt that has not ended, until one is proven or all have ended. */
export async function race(run: GoalRun): Promise<"decided"> {
  const { journal } = run;
  // The services of the baseline and the plan would hold the attempts' ports, and answer their checks.
  await run.tracker.during("unknown", () => run.shell.endProcesses());
  if (!journal.state.race) await split(run);
  const queue = new CheckQueue(Boolean(journal.state.goal?.services?.length));
  const stop = new AbortController();
  const overtaken = new Paused("Another attempt was proven first.");
  if (winnerOf(journal.state)) stop.abort(overtaken);

  async function runOne(number: number): Promise<void> {
    const order = { number, queue, stopping: stop.signal };
    const end = (outcome: AttemptOutcome, reason: string): void =>
      journal.record({ type: "attempt.ended", attempt: number, outcome, reason });
    try {
      stop.signal.throwIfAborted();
      await inAttempt(run, order, async (attempt) => {
        const outcome = await pursueIn(attempt);
        stop.signal.throwIfAborted();
        end(outcome, reasonFor(outcome, attempt.journal.state));
        if (outcome === "proven") stop.abort(overtaken);
      });
    } catch (error) {
      if (journal.state.attempts[number - 1]?.end) return;
      if (stop.signal.reason === overtaken) end("stopped", overtaken.message);
      else if (error instanceof Paused) stop.abort(error);
      else end("failed", messageOf(error));
    }
  }

  await Promise.all(journal.state.attempts.filter(({ end }) => !end).map(({ number }) => runOne(number)));
  if (stop.signal.reason !== overtaken) stop.signal.throwIfAborted();
  return "decided";
}

async function split(run: GoalRun): Promise<void> {
  const { journal, workspace } = run;
  const { settings } = journal.state;
  const workers = await namedWorkers(settings, workspace);
  const count = attemptCount(settings);
  const kinds = Math.max(workers.length, 1);
  const attempts = Array.from({ length: count }, (_, at) => ({
    worker: workers[at % kinds],
    brief: notices.oneOfSeveral(count, count > kinds ? Math.floor(at / kinds) : undefined),
  }));
  journal.record({ type: "attempts.started", tree: await settleFiles(run), attempts });
}

/** Throws what interrupted it. */
async function pursueIn(context: RunContext): Promise<AttemptOutcome> {
  const { journal, hooks } = context;
  await hooks.load(warnAtStart(journal));
  const run = goalRunOf({ ...context, worker: await createWorker(context) });
  const actor = createActor(attemptFor(run), { input: journal }).start();
  const { type, error }: PhaseEvent = await toPromise(actor);
  if (error === undefined) return AttemptOutcome.parse(type);
  settleOpenCalls(workbenchOf(run), { keepTasks: true });
  throw error;
}

function reasonFor(outcome: AttemptOutcome, state: RunState): string {
  if (outcome === "blocked") return blockedBy(state) ?? "A person is needed.";
  if (outcome === "stalled") return "Its checks stopped improving.";
  return outcome === "proven" ? "It passed the proof." : "The budget ran out.";
}
