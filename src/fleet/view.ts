import { branchOf, type JobOutcome, type JobState } from "../schema/batch/job.ts";
import { type Spend, sumOf } from "../schema/batch/spend.ts";
import type { Budget } from "../schema/goal/goal.ts";
import { UsageError } from "../util/errors.ts";
import { isLocked } from "../util/lock.ts";
import { BatchFolder, type BatchRecord } from "./folder.ts";
import { stateOf } from "./rules/states.ts";

/** A batch has the first of these that any of its jobs has. */
const GRAVEST_FIRST = ["paused", "failed", "exhausted", "blocked", "stalled"] as const;

export interface JobView extends Omit<JobState, "status" | "share"> {
  name: string;
  repo: string;
  needs: string[];
  run: string;
  status: JobState["status"] | "crashed";
  branch?: string;
  /** Of a merge: the name of the job that it merges, and the branch that gets it. */
  merge?: { job: string; into: string };
}

export interface BatchView {
  batch: string;
  file: string;
  status: JobOutcome | "running" | "crashed";
  started: string;
  temporal?: string;
  budget: Budget;
  spent: Spend;
  jobs: JobView[];
}

/** A job, and the batch that it belongs to. */
export interface Membership {
  batch: Pick<BatchView, "batch" | "file" | "temporal">;
  job: JobView;
}

/** The batches that were started on this machine and can be read, newest first. */
export function listBatches(): BatchView[] {
  const readable = BatchFolder.all().flatMap(({ id }) => {
    try {
      return [readBatch(id)];
    } catch {
      return [];
    }
  });
  return readable.sort((a, b) => b.started.localeCompare(a.started));
}

/** The file of the batch that each run belongs to, also if its job has changed since. */
export function batchFilesByRun(): Map<string, string> {
  return new Map(
    listBatches().flatMap(({ batch, file }) => {
      const folder = new BatchFolder(batch);
      const record = folder.record();
      return record ? [...folder.standings(record).keys()].map((run) => [run, file] as const) : [];
    }),
  );
}

/** A batch as it stands, seen from any process. */
export function readBatch(id: string): BatchView {
  const folder = BatchFolder.all().find((folder) => folder.id === id);
  // Asked before the read, so that a batch which ends meanwhile is not taken for crashed.
  const isLive = folder !== undefined && isLocked(folder.lock);
  const record = folder?.record();
  if (!folder || !record) throw new UsageError(`There is no batch "${id}".`);
  return viewOf(id, record, folder.standings(record), isLive);
}

export function viewOf(
  batch: string,
  { file, started, temporal, budget, ended, ...record }: BatchRecord,
  byRun: ReadonlyMap<string, JobState>,
  isLive: boolean,
): BatchView {
  const jobs = record.jobs.map((job) => jobViewOf(job, stateOf(byRun, job.run), isLive));
  const status = ended ? outcomeOf(jobs) : isLive ? "running" : "crashed";
  const spent = sumOf([...byRun.values()].map(({ spent }) => spent));
  return { batch, file, status, started, temporal: temporal?.address, budget, spent, jobs };
}

export function jobViewOf(
  { name, repo, needs, run, merge }: BatchRecord["jobs"][number],
  { share, status, ...standing }: JobState,
  isLive: boolean,
): JobView {
  return {
    name,
    repo,
    needs,
    run,
    status: status === "running" && !isLive ? "crashed" : status,
    ...standing,
    ...(status === "done" && { branch: branchOf({ name, merge }) }),
    ...(merge && { merge: { job: merge.job.name, into: merge.into } }),
  };
}

export function outcomeOf(jobs: readonly JobView[]): JobOutcome {
  const statuses = new Set(jobs.map(({ status }) => (status === "waiting" ? "paused" : status)));
  // A job stays skipped when the user finishes by hand what it needs.
  return (
    GRAVEST_FIRST.find((status) => statuses.has(status)) ?? (statuses.has("skipped") ? "paused" : "done")
  );
}
