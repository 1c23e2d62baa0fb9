import type { End } from "../machine/run.ts";
import type { Model } from "../model/model.ts";
import type { RunContext } from "../phases/context.ts";
import { extensionsOf, stopServers } from "../phases/extensions.ts";
import { endHooks, startHooks } from "../phases/hooks/around-run.ts";
import { workbenchOf } from "../phases/workbench.ts";
import type { Journal } from "../store/journal.ts";
import { Outputs } from "../store/outputs.ts";
import { settleOpenCalls } from "../tools/interrupted.ts";
import { UsageError } from "../util/errors.ts";
import { Paused } from "../util/interruptions.ts";
import { snapshotsOf, takeSnapshot } from "../workspace/tracking/files.ts";
import { ChangeTracker } from "../workspace/tracking/tracker.ts";
import { converse } from "./converse.ts";
import { endingOf } from "./ending.ts";
import { saveLessons } from "./lessons.ts";
import { type Monitors, startMonitors } from "./monitors/monitors.ts";
import { openShell } from "./shell.ts";
import { createWorker } from "./worker/create-worker.ts";

type Surroundings = Pick<RunContext, "supplied" | "audience" | "pausing">;

/** One process's share of a run: from its first event, which is already recorded, to its `run.ended`. */
export async function live(
  journal: Journal,
  model: Model | undefined,
  surroundings: Surroundings,
): Promise<void> {
  const monitors = startMonitors(journal);
  try {
    const site = await contextOf(journal, surroundings, monitors);
    const end = await work(site, model);
    const { abrupt, ...wrapped } = await wrapUp(site, end);
    monitors.freeReserve();
    await saveLessons(journal, wrapped.outcome);
    journal.record({ ...endingOf(journal.state, wrapped), ...(abrupt && { abrupt }) });
    if (end.error instanceof UsageError) throw end.error;
  } finally {
    monitors.stop();
  }
}

async function contextOf(
  journal: Journal,
  surroundings: Surroundings,
  monitors: Monitors,
): Promise<RunContext> {
  const shell = await openShell(journal);
  const snapshots = snapshotsOf(journal.state);
  const tracker = new ChangeTracker({ journal, snapshots }, () => shell.isBusy);
  const { halted, ...extensions } = await extensionsOf(journal, shell, tracker);
  const pausing = AbortSignal.any([surroundings.pausing, halted, monitors.cannotWork]);
  return {
    ...surroundings,
    ...extensions,
    journal,
    workspace: journal.state.workspace,
    snapshots,
    tracker,
    shell,
    outputs: new Outputs(journal.folder.outputs),
    pausing,
    working: AbortSignal.any([pausing, monitors.outOfTime]),
  };
}

async function work(site: RunContext, model: Model | undefined): Promise<End> {
  try {
    // Only our own loop can go on with a subagent, and only towards the goal that it was started for.
    const keepTasks = model !== undefined && !site.journal.state.isEdited;
    settleOpenCalls(workbenchOf(site), { keepTasks });
    await startHooks(site);
    const worker = await createWorker(site, model);
    const run = { ...site, worker };
    if (site.journal.state.kind === "conversation") return await converse(run);
    const { pursue } = await import("./pursue.ts");
    return await pursue(run);
  } catch (error) {
    return { outcome: error instanceof Paused ? "paused" : "failed", error };
  }
}

/** Leaves nothing running or half recorded. What changes after its snapshot is the user's. */
async function wrapUp(site: RunContext, end: End): Promise<End & { abrupt?: true }> {
  try {
    await stopServers(site);
    // Before `done` the hooks have run already, since the files are compared with the proof after them.
    const hooks = end.outcome === "done" ? Promise.resolve() : endHooks(site, end.outcome);
    await hooks.finally(() => site.shell.close());
    settleOpenCalls(workbenchOf(site), { keepTasks: true });
    if (site.journal.state.startTree !== null) await takeSnapshot(site, "end");
    return end;
  } catch (error) {
    return { outcome: "failed", error: end.outcome === "failed" ? end.error : error, abrupt: true };
  } finally {
    await site.tracker.close();
  }
}
