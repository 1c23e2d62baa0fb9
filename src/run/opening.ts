import { existsSync } from "node:fs";
import type { Model } from "../model/model.ts";
import { stillHolding } from "../model/resumed-settings.ts";
import { placeOf } from "../phases/worktree.ts";
import type { NewEvent } from "../schema/events/event.ts";
import type { RunState } from "../schema/fold/state.ts";
import { DEFAULT_BUDGET } from "../schema/goal/goal.ts";
import type { GoalSource } from "../schema/goal/source.ts";
import type { Request } from "../schema/request.ts";
import { layered, withoutUndefined } from "../schema/settings/layers.ts";
import { loadRun } from "../store/checkpoint.ts";
import type { RunFolder } from "../store/run-folder.ts";
import { loadSettings, userSettings } from "../store/settings/load.ts";
import { UsageError } from "../util/errors.ts";
import { folderIsGone } from "../workspace/moved.ts";
import { readStart } from "../workspace/snapshots/start.ts";
import { chooseWorkers, withOwnWorker } from "./attempts/workers.ts";
import { amendGoal, composeGoal } from "./goal/compose.ts";
import { refuseForeignProgressFile } from "./monitors/progress-file.ts";
import { checkConfinement } from "./shell.ts";

/** A request that has been checked, and can be acted on. */
export interface Opening {
  workspace: string;
  /** Undefined when another agent works. */
  model: Model | undefined;
  /** The process's first event, given the state that it finds once it holds the lock. */
  firstEvent(state: RunState): NewEvent;
}

/** Finds every mistake that can be found before anything is written. */
export async function checkRequest(folder: RunFolder, request: Request): Promise<Opening> {
  if (process.platform === "win32") {
    throw new UsageError(
      "untildone does not run on native Windows: install WSL2 (wsl --install) and run it there.",
    );
  }
  return request.kind === "resume" ? checkResume(folder, request) : checkStart(folder, request);
}

async function checkStart(
  { id }: RunFolder,
  request: Exclude<Request, { kind: "resume" }>,
): Promise<Opening> {
  const { kind, workspace: here, overrides } = request;
  const { goal, budget: asked } =
    request.kind === "goal"
      ? await composeGoal(here, await located(here, request.source), overrides)
      : { goal: null, budget: withoutUndefined(overrides.budget ?? {}) };
  const settings = await withOwnWorker(await loadSettings(here, request.settings), here);
  if (goal) refuseForeignProgressFile(here, settings);
  await checkConfinement(here, settings);
  if (goal && settings.pr) await checkPullRequest(here, id);
  const { model, costLimit } = await chooseWorkers(settings, here);
  const limits = { ...DEFAULT_BUDGET, ...(await userSettings(here)).budget, ...asked };
  const budget = { ...limits, cost: costLimit(limits.cost) };
  const place = request.kind === "goal" ? await placeOf(here, id, settings, request) : { workspace: here };
  return {
    workspace: place.workspace,
    model,
    firstEvent: () => ({ type: "run.started", kind, ...place, pid: process.pid, goal, budget, settings }),
  };
}

async function checkPullRequest(here: string, run: string): Promise<void> {
  await (await import("../workspace/github/project.ts")).checkCanOpenPullRequest(here, run);
}

/** A ready goal may be a plugin's. */
async function located(here: string, source: GoalSource): Promise<GoalSource> {
  return "ready" in source ? (await import("./goal/named.ts")).goalCalled(here, source.ready) : source;
}

async function checkResume(folder: RunFolder, { overrides, settings: given }: Request): Promise<Opening> {
  const { state } = loadRun(folder);
  const { workspace } = state;
  // Refuses a newer format while the journal is still as it was.
  readStart(folder.snapshots);
  const isYetToBeMade = state.worktree && state.startTree === null;
  if (!existsSync(workspace) && !isYetToBeMade) throw new UsageError(folderIsGone(folder.id, workspace));
  // A worktree keeps its commits in the repository that it was made from.
  if (state.worktree && !existsSync(state.worktree.origin))
    throw new UsageError(folderIsGone(folder.id, state.worktree.origin));
  const lacking = state.goal?.checks.find(({ run }) => run === null);
  if (lacking && !overrides.checks?.length) {
    throw new UsageError(
      `The check "${lacking.name}" is a function, which cannot be stored. Give it to resumeRun again.`,
    );
  }
  const settings = layered(await stillHolding(state.settings, given, workspace), given);
  if (state.goal) refuseForeignProgressFile(workspace, settings);
  await checkConfinement(workspace, settings);
  // Only if it is asked for now: an outage of GitHub's must not keep a crashed run from going on.
  if (state.goal && given.pr) await checkPullRequest(state.worktree?.origin ?? workspace, folder.id);
  const { model, costLimit } = await chooseWorkers(settings, workspace);
  const cost = costLimit(overrides.budget?.cost, state.budget.cost);
  return {
    workspace,
    model,
    firstEvent: ({ goal, budget, ending }) => ({
      type: "run.resumed",
      pid: process.pid,
      after: ending?.outcome ?? "crashed",
      goal: goal && amendGoal(goal, overrides),
      budget: { ...budget, ...withoutUndefined(overrides.budget ?? {}), cost },
      settings,
    }),
  };
}
