import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Found, findRepository, pathFrom } from "../../client/job/find-repository.ts";
import { branchOf, type Job } from "../../schema/batch/job.ts";
import type { Budget } from "../../schema/goal/goal.ts";
import { parseGoalFile } from "../../schema/goal/goal-file.ts";
import { isProseFile, namesGoalFile } from "../../schema/goal/source.ts";
import { goalSettingsOf } from "../../schema/goal/spec.ts";
import { withoutUndefined } from "../../schema/settings/layers.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { idOf } from "../../util/id.ts";
import { readTypedFile } from "../../util/typed-file.ts";
import { type PlannedJob, planMerges } from "./merges.ts";
import type { Linked } from "./needs.ts";
import type { BatchFile } from "./read.ts";
import { settingsOf } from "./spec.ts";

const LOOKS_AT_ONCE = 8;

export interface Planning {
  /** The batch file's folder, from which its paths start. */
  from: string;
  /** Makes the runs of this batch differ from those of any other. */
  seed: string;
  settings: Settings;
  /** The branch into which the jobs of each repository are merged. */
  merge?: string;
  /** How far an earlier start got with this run. */
  past(run: string): "done" | "known" | undefined;
  /** Throws a `UsageError` if the job's run could not start. */
  check(job: Job): Promise<void>;
}

/** Completes the file's jobs from its goal files and repositories. Throws every mistake that it finds. */
export async function planJobs({ cells, mistakes }: BatchFile, planning: Planning): Promise<Job[]> {
  const repositories = await findAll(cells, planning.from);
  const planned = new Map<string, PlannedJob>();
  for (const cell of cells) {
    const { name, needs, spec } = cell;
    const found = await mistakes.noting(cell, "repo", () => repositories.get(cell.repo));
    const read = await mistakes.noting(cell, "goal", () => readGoal(cell.goal, planning.from, found));
    if (!found || !read) continue;

    const { goal, budget } = read;
    const { verify: checks, ref } = spec;
    const overrides = withoutUndefined({ checks, ...goalSettingsOf(spec) });
    const buildsOn = needs.filter((need) => planned.get(need)?.found.identity === found.identity);
    const content = [found.place, ref, "text" in goal ? goal.text : goal, overrides];
    const job: Job = {
      name,
      needs,
      budget: { ...budget, ...spec.budget },
      run: idOf([planning.seed, name, content, buildsOn.map((need) => planned.get(need)?.job.run)]),
      ...found.place,
      buildsOn,
      goal,
      overrides,
      settings: { ...planning.settings, ...settingsOf(spec) },
    };
    planned.set(name, { job, found });

    const past = planning.past(job.run);
    if (past === "done") continue;
    if (ref !== undefined || buildsOn.length === 0)
      job.start = await mistakes.noting(cell, ref ? "ref" : "repo", () => found.commitOf(ref ?? "HEAD"));
    // The branch of a known run may be its own, made just before a kill.
    const obstacle = past ? undefined : found.obstacleTo(branchOf(job));
    if (obstacle) mistakes.add(cell, "name", obstacle);
    await mistakes.noting(cell, undefined, () => planning.check(job));
  }
  mistakes.throwIfAny();
  const jobs = [...planned.values()];
  const merges = planning.merge === undefined ? [] : await planMerges(jobs, planning.merge, planning);
  for (const merge of merges) if (planning.past(merge.run) !== "done") await planning.check(merge);
  return [...jobs.map(({ job }) => job), ...merges];
}

async function findAll(cells: readonly Linked[], from: string): Promise<Map<string, Promise<Found>>> {
  const found = new Map<string, Promise<Found>>();
  const queue = new Set(cells.map(({ repo }) => repo)).values();
  const takeTurns = async (): Promise<void> => {
    for (const typed of queue) {
      found.set(typed, findRepository(typed, from));
      await Promise.allSettled([found.get(typed)]);
    }
  };
  await Promise.all(Array.from({ length: LOOKS_AT_ONCE }, takeTurns));
  return found;
}

/** A goal file is looked for beside the batch file, and then in the job's own repository. */
function readGoal(typed: string, from: string, found?: Found): { goal: Job["goal"]; budget?: Budget } {
  const beside = pathFrom(from, typed);
  const inRepository = found?.place.isCheckout ? [join(found.place.repo, found.place.folder, typed)] : [];
  const existing = isProseFile(typed) ? [beside, ...inRepository].find(existsSync) : undefined;
  if (existing === undefined && !namesGoalFile(typed)) return { goal: { objective: typed } };
  const file = existing ?? beside;
  const text = readTypedFile(file, typed);
  return { goal: { file, text }, budget: parseGoalFile(text, typed).spec.budget };
}
