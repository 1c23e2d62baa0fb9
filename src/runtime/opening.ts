import { existsSync } from "node:fs";
import { UsageError } from "../config/errors.ts";
import { loadSettings, withoutUndefined } from "../config/settings/load.ts";
import type { Settings } from "../config/settings/schema.ts";
import type { NewEvent } from "../events/event.ts";
import type { RunState } from "../events/fold/state.ts";
import { amendGoal, composeGoal, type GoalOverrides, type GoalSource } from "../goal/compose.ts";
import { DEFAULT_BUDGET } from "../goal/goal.ts";
import { chooseModel } from "../model/choose.ts";
import type { Model } from "../model/model.ts";
import { loadRun } from "../store/checkpoint.ts";
import type { RunFolder } from "../store/run-folder.ts";

/** What a user asks of a process, as plain data. */
export type Request = { settings: Settings; overrides: GoalOverrides; say?: string } & (
  | { kind: "goal"; workspace: string; source: GoalSource }
  | { kind: "conversation"; workspace: string }
  | { kind: "resume" }
);

/** A request that has been checked, and can be acted on. */
export interface Opening {
  workspace: string;
  model: Model;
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
  return request.kind === "resume" ? checkResume(folder, request) : checkStart(request);
}

async function checkStart(request: Exclude<Request, { kind: "resume" }>): Promise<Opening> {
  const { kind, workspace, overrides } = request;
  const composed =
    request.kind === "goal"
      ? await composeGoal(workspace, request.source, overrides)
      : { goal: null, budget: withoutUndefined(overrides.budget ?? {}) };
  const settings = await loadSettings(workspace, request.settings);
  const model = await chooseModel(settings);
  const budget = { ...DEFAULT_BUDGET, ...composed.budget };
  return {
    workspace,
    model,
    firstEvent: () => ({
      type: "run.started",
      kind,
      workspace,
      pid: process.pid,
      goal: composed.goal,
      budget,
      settings,
    }),
  };
}

async function checkResume(folder: RunFolder, { overrides, settings: given }: Request): Promise<Opening> {
  const { workspace, settings: stored } = loadRun(folder).state;
  if (!existsSync(workspace))
    throw new UsageError(`The workspace of run ${folder.id}, ${workspace}, is gone.`);
  const settings = { ...stored, ...withoutUndefined(given) };
  return {
    workspace,
    model: await chooseModel(settings),
    firstEvent: ({ goal, budget, ending }) => ({
      type: "run.resumed",
      pid: process.pid,
      after: ending?.outcome ?? "crashed",
      goal: goal && amendGoal(goal, overrides),
      budget: { ...budget, ...withoutUndefined(overrides.budget ?? {}) },
      settings,
    }),
  };
}
