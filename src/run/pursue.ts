import { createActor, toPromise } from "xstate";
import { actorsOf } from "../machine/phase.ts";
import { attemptCount } from "../machine/race.ts";
import { type End, runMachine } from "../machine/run.ts";
import { holdTrial } from "../phases/checking/copy-trial.ts";
import { close } from "../phases/close.ts";
import { type GoalRun, goalRunOf, type LiveRun } from "../phases/context.ts";
import { mergeAttempt } from "../phases/merge.ts";
import { prepare } from "../phases/prepare.ts";
import { warnOf } from "../store/warn.ts";
import { race } from "./attempts/race.ts";
import { attemptFor, itsOwn, phasesOf } from "./phases.ts";
import { createWorker } from "./worker/create-worker.ts";

/** Gives the `run` machine its phases, and runs it to an end. */
export function pursue(live: LiveRun): Promise<End> {
  const run = goalRunOf(live);
  const phase = phasesOf(run);
  const phases = actorsOf({
    prepare: phase(prepareRun, ({ race }) => (race ? "racing" : "prepared")),
    race: phase(race, itsOwn),
    merge: phase(merge, itsOwn),
    close: phase(close, itsOwn),
  });
  const machine = runMachine.provide({ actors: { ...phases, attempt: attemptFor(run) } });
  return toPromise(createActor(machine, { input: run.journal }).start());
}

async function prepareRun(run: GoalRun): Promise<void> {
  await prepare(run);
  if (attemptCount(run.journal.state.settings) === 1) return;
  await holdTrial(run);
  const { inPlace } = run.journal.state;
  if (inPlace !== null)
    warnOf(run.journal)(`There will be one attempt, because each needs a copy of the files, and ${inPlace}.`);
}

/** The attempt's model or agent goes on in the workspace, if there is more to do. */
async function merge(run: GoalRun): Promise<string> {
  const outcome = await mergeAttempt(run);
  if (outcome === "proven") run.worker = await createWorker(run);
  return outcome;
}
