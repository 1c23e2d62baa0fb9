import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Job, JobState, Merge } from "../schema/batch/job.ts";
import { parseVersioned, versioned } from "../schema/batch/versioned.ts";
import type { Budget } from "../schema/goal/goal.ts";
import { syncFolder, writeAtomically } from "../util/atomic-file.ts";
import { unlessMissing } from "../util/errors.ts";
import { stateFolder } from "../util/folders.ts";

const ID = /^[0-9a-f]{10}$/;

/** A batch as it was last started. */
export interface BatchRecord {
  file: string;
  seed: string;
  started: string;
  budget: Budget;
  jobs: (Pick<Job, "name" | "repo" | "needs" | "run"> & { merge?: Pick<Merge, "into" | "job"> })[];
  /** Where a fleet has its workflow, and the state of its runs. */
  temporal?: { address: string; namespace: string; remote: string };
  /** Whether its command ended by itself, and was not killed. */
  ended: boolean;
}

/** Where a batch is kept: its record, and one small file for how each job's run stands. */
export class BatchFolder {
  readonly path: string;

  constructor(readonly id: string) {
    this.path = join(stateFolder(), "batches", id);
  }

  static all(): BatchFolder[] {
    const names = unlessMissing(() => readdirSync(join(stateFolder(), "batches"))) ?? [];
    return names.filter((name) => ID.test(name)).map((id) => new BatchFolder(id));
  }

  get lock(): string {
    return join(this.path, "lock");
  }

  record(): BatchRecord | undefined {
    return unlessMissing(() => load<BatchRecord>(join(this.path, "batch.json")));
  }

  saveRecord(record: BatchRecord): void {
    save(join(this.path, "batch.json"), record);
  }

  /** By run. Those of jobs that are no longer in the file are among them, since their spend still counts. */
  standings({ seed }: Pick<BatchRecord, "seed">): Map<string, JobState> {
    const names = unlessMissing(() => readdirSync(join(this.path, seed))) ?? [];
    const runs = names.map((name) => name.replace(/\.json$/, "")).filter((run) => ID.test(run));
    return new Map(runs.map((run) => [run, load<JobState>(join(this.path, seed, `${run}.json`))]));
  }

  saveStanding({ seed }: BatchRecord, run: string, standing: JobState): void {
    save(join(this.path, seed, `${run}.json`), standing);
  }

  /** Removes what is kept of the starts before a `--fresh`. */
  forgetAllBut({ seed }: BatchRecord): void {
    for (const name of readdirSync(this.path).filter((name) => ID.test(name) && name !== seed))
      rmSync(join(this.path, name), { recursive: true, force: true });
  }
}

function load<T>(path: string): T {
  return parseVersioned(readFileSync(path, "utf8"), path);
}

function save(path: string, value: object): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeAtomically(path, versioned(value));
  syncFolder(dirname(path));
}
