import { createActor, toPromise } from "xstate";
import { attemptMachine } from "../machine/attempt.ts";
import { actorsOf, type Phase } from "../machine/phase.ts";
import {
  afterChecks,
  afterCompaction,
  afterItem,
  afterPlan,
  afterProof,
  afterReview,
  afterRollback,
  afterVerify,
  needsBaseline,
} from "../machine/results.ts";
import { type End, runMachine } from "../machine/run.ts";
import { act } from "../phases/act.ts";
import { CheckOutput } from "../phases/checking/check-output.ts";
import { close } from "../phases/close.ts";
import { compactIfCrowded } from "../phases/compact.ts";
import type { GoalRun, LiveRun } from "../phases/context.ts";
import { turnItem } from "../phases/items.ts";
import { outOfTime } from "../phases/out-of-time.ts";
import { plan } from "../phases/plan.ts";
import { prepare } from "../phases/prepare.ts";
import { prove } from "../phases/prove.ts";
import { commitUnproven, review } from "../phases/review/review.ts";
import { rollBack, startAfresh } from "../phases/rollback.ts";
import { verify } from "../phases/verify.ts";
import { wait } from "../phases/wait.ts";
import type { RunState } from "../schema/fold/state.ts";
import { createReviewer } from "./worker/reviewer.ts";

/** Gives each state of the machines its phase and the rule for its result, and runs them to an end. */
export async function pursue(live: LiveRun): Promise<End> {
  const run: GoalRun = { ...live, checkOutput: new CheckOutput() };
  const { journal } = run;
  const phase = <T>(
    work: (run: GoalRun) => Promise<T>,
    result: (state: RunState, value: T) => string,
  ): Phase => {
    return async () => {
      run.pausing.throwIfAborted();
      const value = await work(run);
      return result(journal.state, value);
    };
  };
  const itsOwn = (_: RunState, result: string): string => result;

  const attempt = attemptMachine.provide({
    actors: actorsOf({
      baseline: phase(async (run) => needsBaseline(journal.state) && prepare(run), afterChecks),
      plan: phase(plan, afterPlan),
      act: phase(act, itsOwn),
      verify: phase(async (run) => (await verify(run)) && run.supplied.afterRound?.(), afterVerify),
      review: phase((run) => review(run, createReviewer), afterReview),
      prove: phase(prove, afterProof),
      compact: phase(compactIfCrowded, afterCompaction),
      rollback: phase((run) => rollBack(run).then(() => commitUnproven(run)), afterRollback),
      restart: phase(startAfresh, () => "cleared"),
      item: phase(turnItem, afterItem),
      wait: phase(wait, itsOwn),
      outOfTime: phase(outOfTime, itsOwn),
    }),
  });
  const machine = runMachine.provide({
    actors: {
      ...actorsOf({ prepare: phase(prepare, () => "prepared"), close: phase(close, itsOwn) }),
      attempt,
    },
  });
  return toPromise(createActor(machine, { input: journal }).start());
}
