import type { End } from "../machine/run.ts";
import type { Model } from "../model/model.ts";
import type { RunContext } from "../phases/context.ts";
import { stopServers } from "../phases/extensions.ts";
import { endHooks, startHooks } from "../phases/hooks/around-run.ts";
import { workbenchOf } from "../phases/workbench.ts";
import type { JournalFile } from "../store/journal.ts";
import { settleOpenCalls } from "../tools/interrupted.ts";
import { UsageError } from "../util/errors.ts";
import { Paused } from "../util/interruptions.ts";
import { snapshotsOf, takeSnapshot } from "../workspace/tracking/files.ts";
import { contextOf } from "./context.ts";
import { converse } from "./converse.ts";
import { endingOf } from "./ending.ts";
import { saveLessons } from "./lessons.ts";
import { startMonitors } from "./monitors/monitors.ts";
import { openShell } from "./shell.ts";
import { createWorker } from "./worker/create-worker.ts";

type Surroundings = Pick<RunContext, "supplied" | "audience" | "pausing">;

/** One process's share of a run: from its first event, which is already recorded, to its `run.ended`. */
export async function live(
  journal: JournalFile,
  model: Model | undefined,
  surroundings: Surroundings,
): Promise<void> {
  const monitors = startMonitors(journal);
  try {
    const context = await contextOf(journal, {
      ...surroundings,
      shell: await openShell(journal),
      snapshots: snapshotsOf(journal.state),
      pausing: AbortSignal.any([surroundings.pausing, monitors.cannotWork]),
      outOfTime: monitors.outOfTime,
    });
    const end = await work(context, model);
    const { abrupt, ...wrapped } = await wrapUp(context, end);
    monitors.freeReserve();
    await saveLessons(journal, wrapped.outcome);
    journal.record({ ...endingOf(journal.state, wrapped), ...(abrupt && { abrupt }) });
    if (end.error instanceof UsageError) throw end.error;
  } finally {
    monitors.stop();
  }
}

async function work(context: RunContext, model: Model | undefined): Promise<End> {
  try {
    // Only our own loop can go on with a subagent, and only towards the goal that it was started for.
    const keepTasks = model !== undefined && !context.journal.state.isEdited;
    settleOpenCalls(workbenchOf(context), { keepTasks });
    await startHooks(context);
    const run = { ...context, worker: await createWorker(context, model) };
    if (context.journal.state.kind === "conversation") return await converse(run);
    const { pursue } = await import("./pursue.ts");
    return await pursue(run);
  } catch (error) {
    return { outcome: error instanceof Paused ? "paused" : "failed", error };
  }
}

/** Leaves nothing running or half recorded. What changes after its snapshot is the user's. */
async function wrapUp(context: RunContext, end: End): Promise<End & { abrupt?: true }> {
  try {
    await stopServers(context);
    // Before `done` the hooks have run already, since the files are compared with the proof after them.
    const hooks = end.outcome === "done" ? Promise.resolve() : endHooks(context, end.outcome);
    await hooks.finally(() => context.shell.close());
    settleOpenCalls(workbenchOf(context), { keepTasks: true });
    if (context.journal.state.startTree !== null) await takeSnapshot(context, "end");
    return end;
  } catch (error) {
    return { outcome: "failed", error: end.outcome === "failed" ? end.error : error, abrupt: true };
  } finally {
    await context.tracker.close();
  }
}
