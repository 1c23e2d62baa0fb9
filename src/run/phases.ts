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
import { act } from "../phases/act.ts";
import { compactIfCrowded } from "../phases/compact.ts";
import type { GoalRun } from "../phases/context.ts";
import { turnItem } from "../phases/items.ts";
import { outOfTime } from "../phases/out-of-time.ts";
import { plan } from "../phases/plan.ts";
import { prepare } from "../phases/prepare.ts";
import { prove } from "../phases/prove.ts";
import { commitUnproven, review } from "../phases/review/review.ts";
import { takeSharedFindings } from "../phases/review/shared-findings.ts";
import { rollBack, startAfresh } from "../phases/rollback.ts";
import { verify } from "../phases/verify.ts";
import { wait } from "../phases/wait.ts";
import type { RunState } from "../schema/fold/state.ts";
import { createReviewer } from "./worker/reviewer.ts";

/** Makes a phase of some work and the rule that names its result. */
export type MakePhase = <T>(
  work: (run: GoalRun) => Promise<T>,
  result: (state: RunState, value: T) => string,
) => Phase;

export function phasesOf(run: GoalRun): MakePhase {
  return (work, result) => async () => {
    run.pausing.throwIfAborted();
    const value = await work(run);
    return result(run.journal.state, value);
  };
}

/** For work that names its result itself. */
export const itsOwn = (_: RunState, result: string): string => result;

/** The `attempt` machine, with each state's phase. */
export function attemptFor(run: GoalRun): typeof attemptMachine {
  const { journal } = run;
  const phase = phasesOf(run);
  return attemptMachine.provide({
    actors: actorsOf({
      baseline: phase(async (run) => needsBaseline(journal.state) && prepare(run), afterChecks),
      plan: phase(plan, afterPlan),
      act: phase(act, itsOwn),
      verify: phase(async (run) => (await verify(run)) && run.supplied.afterRound?.(), afterVerify),
      review: phase(
        async (run) => (await takeSharedFindings(run)) || review(run, createReviewer),
        afterReview,
      ),
      prove: phase(prove, afterProof),
      compact: phase(compactIfCrowded, afterCompaction),
      rollback: phase((run) => rollBack(run).then(() => commitUnproven(run)), afterRollback),
      restart: phase(startAfresh, () => "cleared"),
      item: phase(turnItem, afterItem),
      wait: phase(wait, itsOwn),
      outOfTime: phase(outOfTime, itsOwn),
    }),
  });
}
