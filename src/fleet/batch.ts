import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Job, JobState } from "../schema/batch/job.ts";
import { sumOf } from "../schema/batch/spend.ts";
import type { Budget } from "../schema/goal/goal.ts";
import { withoutUndefined } from "../schema/settings/layers.ts";
import type { Settings } from "../schema/settings/schema.ts";
import { UsageError } from "../util/errors.ts";
import { shellWord } from "../util/format.ts";
import { idOf, randomId } from "../util/id.ts";
import { holderOf, type Lock, takeLock } from "../util/lock.ts";
import { planJobs } from "./file/plan.ts";
import { readBatchFile } from "./file/read.ts";
import { BatchFolder, type BatchRecord } from "./folder.ts";
import { stateOf, type Terms } from "./rules/states.ts";
import { type BatchView, viewOf } from "./view.ts";

export interface BatchRequest {
  here: string;
  file: string;
  settings: Settings;
  /** Beats the file's. */
  budget: Budget;
  /** Forget what earlier starts did. */
  fresh: boolean;
  /** The branch into which the finished jobs of each repository are merged. */
  merge?: string;
  temporal?: BatchRecord["temporal"];
  /** Throws a `UsageError` if the job's run could not start under the batch's budget. */
  check(job: Job, budget: Budget): Promise<void>;
}

/** A batch whose file has been checked, and whose lock this process holds. */
export class Batch {
  /** How each job stands, by its name. */
  readonly states = new Map<string, JobState>();
  onChange: (job: Job, now: JobState, before: JobState) => void = () => {};
  readonly #byName: Map<string, Job>;
  readonly #names: Map<string, string>;

  private constructor(
    readonly folder: BatchFolder,
    readonly record: BatchRecord,
    readonly jobs: readonly Job[],
    readonly byRun: Map<string, JobState>,
    /** The start before this one, which may have had other jobs. */
    readonly earlier: BatchRecord | undefined,
    private readonly lock: Lock,
  ) {
    this.#byName = new Map(jobs.map((job) => [job.name, job]));
    this.#names = new Map(jobs.map(({ run, name }) => [run, name]));
    for (const { name, run } of jobs) this.states.set(name, stateOf(byRun, run));
  }

  /** Throws a `UsageError` that names every mistake in the file. Until `begin`, nothing is changed. */
  static async open({ here, settings, temporal, ...request }: BatchRequest): Promise<Batch> {
    const typed = resolve(here, request.file);
    const file = existsSync(typed) ? realpathSync(typed) : typed;
    const written = readBatchFile(file, request.file);
    const folder = new BatchFolder(idOf(file));
    const lock = await takeLock(folder.lock, String(process.pid));
    if (!lock)
      throw new UsageError(`${request.file} is already running, as process ${holderOf(folder.lock)}.`);
    try {
      const earlier = request.fresh ? readable(folder) : folder.record();
      const continued = request.fresh ? undefined : earlier;
      if (continued && JSON.stringify(continued.temporal) !== JSON.stringify(temporal))
        throw new UsageError(
          `${request.file} was started ${wayOf(continued)}. Go on in that way, or add --fresh.`,
        );
      const { seed = randomId(), started = new Date().toISOString() } = continued ?? {};
      // As in a resumed run, a limit holds until another is given: a forgotten flag must not lift it.
      const budget = { ...continued?.budget, ...written.budget, ...withoutUndefined(request.budget) };
      const byRun = folder.standings({ seed });
      const known = new Set([...byRun.keys(), ...(continued?.jobs.map(({ run }) => run) ?? [])]);
      const jobs = await planJobs(written, {
        from: dirname(file),
        seed,
        settings,
        merge: request.merge,
        past: (run) => (byRun.get(run)?.status === "done" ? "done" : known.has(run) ? "known" : undefined),
        check: (job) => request.check(job, budget),
      });
      const listed = jobs.map(({ name, repo, needs, run, merge }) => ({
        name,
        repo,
        needs,
        run,
        merge: merge && { into: merge.into, job: merge.job },
      }));
      const record = { file, seed, started, budget, jobs: listed, temporal, ended: false };
      return new Batch(folder, record, jobs, byRun, earlier, lock);
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /** Stores the batch as the file now has it. Every job that is not done waits for another attempt. */
  begin(): void {
    this.folder.saveRecord(this.record);
    this.folder.forgetAllBut(this.record);
    for (const { run } of this.jobs) {
      const { status, spent } = stateOf(this.byRun, run);
      if (status !== "done" && this.byRun.has(run)) this.setRun(run, { status: "waiting", spent });
    }
  }

  terms(parallel: number): Terms {
    const runs = new Set(this.jobs.map(({ run }) => run));
    return {
      jobs: this.jobs.map(({ name, needs, budget, queue }) => ({ name, needs, budget, queue })),
      budget: this.record.budget,
      parallel,
      retired: sumOf([...this.byRun].flatMap(([run, { spent }]) => (runs.has(run) ? [] : [spent]))),
    };
  }

  job(name: string): Job {
    const job = this.#byName.get(name);
    if (!job) throw new Error(`The batch has no job ${name}.`);
    return job;
  }

  set(name: string, standing: JobState): void {
    this.setRun(this.job(name).run, standing);
  }

  /** Also for the run of a job that is no longer in the file. */
  setRun(run: string, standing: JobState): void {
    const before = stateOf(this.byRun, run);
    this.folder.saveStanding(this.record, run, standing);
    this.byRun.set(run, standing);
    const name = this.#names.get(run);
    if (name === undefined) return;
    this.states.set(name, standing);
    this.onChange(this.job(name), standing, before);
  }

  view(): BatchView {
    return viewOf(this.folder.id, this.record, this.byRun, true);
  }

  end(): void {
    this.record.ended = true;
    this.folder.saveRecord(this.record);
  }

  close(): void {
    this.lock.release();
  }
}

/** `--fresh` is also the way past a record that is damaged. */
function readable(folder: BatchFolder): BatchRecord | undefined {
  try {
    return folder.record();
  } catch {
    return undefined;
  }
}

function wayOf({ temporal }: BatchRecord): string {
  if (!temporal) return "without --temporal";
  const { address, namespace, remote } = temporal;
  return `with --temporal ${address} --namespace ${shellWord(namespace)} --state-remote ${shellWord(remote)}`;
}
