import { createActor, fromPromise, type PromiseActorLogic, toPromise } from "xstate";
import { machine } from "../machine/machine.ts";
import { keepUsersChanges } from "../phases/checking/in-place.ts";
import { Quiet } from "../phases/checking/quiet.ts";
import type { GoalRun, LiveRun } from "../phases/context.ts";
import { turnItem } from "../phases/items.ts";
import { prepare } from "../phases/prepare.ts";
import { prove } from "../phases/prove.ts";
import { rollBack, startAfresh } from "../phases/rollback.ts";
import { verify } from "../phases/verify.ts";
import { wait } from "../phases/wait.ts";
import { act, compact, plan } from "../phases/work.ts";
import type { RunState } from "../schema/fold/state.ts";
import type { End } from "./ending.ts";

/** Gives the machine its effects, and runs it to an end. */
export async function pursue(live: LiveRun): Promise<End> {
  const run: GoalRun = { ...live, quiet: new Quiet(live), rewritten: new Set() };
  const actor = (effect: (run: GoalRun) => Promise<void>): PromiseActorLogic<RunState> =>
    fromPromise(async () => {
      run.pausing.throwIfAborted();
      await effect(run);
      return run.journal.state;
    });
  const actors = {
    prepare: actor(prepare),
    plan: actor(plan),
    act: actor(act),
    verify: actor((run) => verify(run).then(run.supplied.afterRound)),
    prove: actor(prove),
    rollBack: actor(rollBack),
    startAfresh: actor(startAfresh),
    turnItem: actor(turnItem),
    compact: actor(compact),
    wait: actor(wait),
  };
  const end = await toPromise(createActor(machine.provide({ actors }), { input: run.journal.state }).start());
  // A resume could not tell what the user changed before a pause. If this fails, it is only as wary as after a crash.
  if (end.outcome !== "done" && run.quiet.treeBefore) await keepUsersChanges(run).catch(() => {});
  return end;
}
