import type { Turn } from "../agent/worker.ts";
import { turnMustStop } from "../machine/turn.ts";
import { settleOpenCalls } from "../tools/interrupted.ts";
import { OutOfTime } from "../util/interruptions.ts";
import type { RunContext } from "./context.ts";
import { workbenchOf } from "./workbench.ts";

export function turnOf({ working, journal }: RunContext): Turn {
  return { signal: working, mustStop: () => turnMustStop(journal.state) };
}

/** Runs work that the time budget may cut short. That is no failure: the machine sees it in the spend. */
export async function untilOutOfTime<T>(run: RunContext, work: () => Promise<T>): Promise<T | "budget"> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
    run.journal.record({ type: "run.ticked" });
    settleOpenCalls(workbenchOf(run));
    return "budget";
  }
}
