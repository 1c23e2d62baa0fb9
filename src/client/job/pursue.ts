import { existsSync } from "node:fs";
import { discard, Launched, type Launching } from "../../run/launch.ts";
import { branchOf, type Job, type Order } from "../../schema/batch/job.ts";
import { spentLimits } from "../../schema/fold/budget.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { Budget } from "../../schema/goal/goal.ts";
import type { GoalSource } from "../../schema/goal/source.ts";
import type { Request } from "../../schema/request.ts";
import { loadRun } from "../../store/checkpoint.ts";
import { firstLine, placeAfter, readJournal } from "../../store/journal-reader.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { loadSettings } from "../../store/settings/load.ts";
import { writeAtomically } from "../../util/atomic-file.ts";
import { readTypedFile } from "../../util/typed-file.ts";
import { snapshotsOf } from "../../workspace/tracking/files.ts";
import { baseOf, type Start } from "./base.ts";
import { refuseUncountable } from "./check.ts";
import { startOfMerge } from "./merge.ts";
import type { JobRepository } from "./repository.ts";

export interface JobOptions extends Launching {
  folder: RunFolder;
  repository: JobRepository;
  budget: Budget;
  pausing: AbortSignal;
  /** Gives a run that has begun its worktree on this machine. */
  moveIn(state: RunState): Promise<void>;
}

/** Starts the job's run, or resumes it if that could help. It is an ordinary run in a worktree. */
export async function pursueJob(order: Order, options: JobOptions): Promise<RunState> {
  const { folder, repository, budget, pausing, moveIn, ...launching } = options;
  const state = order.remoteState ? storedState(folder) : await stateIfStarted(folder);
  if (state && isSettled(folder, state, budget)) return state;
  if (state) await moveIn(state);
  if (state?.ending?.outcome === "done") {
    const moved = loadRun(folder).state;
    // What the user has changed since it ended is not proven yet.
    if ((await snapshotsOf(moved).take()) === moved.tree) return moved;
  }

  // Read anew for a resume too: the default model of this machine, now, is the one that can be reached.
  const { pr, ...settings } = await loadSettings(repository.origin, order.job.settings);
  await refuseUncountable(settings, budget);
  const start = state ? undefined : await startOf(order, repository, folder);
  const request: Request = start
    ? {
        kind: "goal",
        workspace: repository.origin,
        settings,
        ...start,
        resultBranch: branchOf(order.job),
        overrides: { ...start.overrides, budget },
      }
    : { kind: "resume", settings, overrides: { budget } };
  const run = new Launched(folder, request, launching);
  // The batch has printed the run's id. In a fleet, that id is of no use on the user's machine anyway.
  if (!order.remoteState) run.keep();
  const pause = (): void => run.pause(pausing.reason);
  if (pausing.aborted) pause();
  pausing.addEventListener("abort", pause);
  return run.result;
}

async function startOf(order: Order, repository: JobRepository, folder: RunFolder): Promise<Start> {
  const { job } = order;
  if (job.merge) return startOfMerge(order, job.merge, repository, folder);
  return {
    worktreeAt: await baseOf(order, repository),
    source: sourceOf(job, folder),
    overrides: job.overrides,
  };
}

export function storedState(folder: RunFolder): RunState | undefined {
  return firstLine(folder.journal) ? loadRun(folder).state : undefined;
}

/** A run that could not start is begun anew, since what fixes it may be a new commit. */
async function stateIfStarted(folder: RunFolder): Promise<RunState | undefined> {
  const state = storedState(folder);
  if (state?.ending?.outcome !== "failed" || state.latest !== null || state.spent.steps > 0) return state;
  await discard({ folder, state });
  return undefined;
}

/** Whether it would only end as it did. One that needs a person waits until that person has said or done something. */
function isSettled(folder: RunFolder, state: RunState, budget: Budget): boolean {
  const outcome = state.ending?.outcome;
  if (outcome === "exhausted")
    return spentLimits({ ...state, budget: { ...state.budget, ...budget } }).length > 0;
  if (outcome !== "blocked" && outcome !== "stalled") return false;
  const entries = [...readJournal(folder.journal, placeAfter(folder.journal, state.seq - 1))];
  return entries.at(-1)?.event.type === "run.ended";
}

/** The goal file itself, so that the sandbox hides it if it has hidden checks; or a copy, if it is not as it was. */
function sourceOf({ goal }: Job, folder: RunFolder): GoalSource {
  if ("objective" in goal) return goal;
  if (existsSync(goal.file) && readTypedFile(goal.file) === goal.text) return { file: goal.file };
  folder.create();
  writeAtomically(folder.file("goal.md"), goal.text);
  return { file: folder.file("goal.md") };
}
