import { createActor, fromPromise, type PromiseActorLogic, toPromise } from "xstate";
import type { RunState } from "../events/fold/state.ts";
import { machine } from "../machine/machine.ts";
import { prepare } from "./effects/prepare.ts";
import { verify } from "./effects/verify.ts";
import { wait } from "./effects/wait.ts";
import { act, compact, plan } from "./effects/work.ts";
import type { End } from "./ending.ts";
import type { LiveRun } from "./run.ts";

/** Gives the machine its effects, and runs it to an end. */
export function pursue(run: LiveRun): Promise<End> {
  const actor = (effect: (run: LiveRun) => Promise<void>): PromiseActorLogic<RunState> =>
    fromPromise(async () => {
      run.pausing.throwIfAborted();
      await effect(run);
      return run.journal.state;
    });
  const actors = {
    prepare: actor(prepare),
    plan: actor(plan),
    act: actor(act),
    verify: actor(verify),
    compact: actor(compact),
    wait: actor(wait),
  };
  return toPromise(createActor(machine.provide({ actors }), { input: run.journal.state }).start());
}
