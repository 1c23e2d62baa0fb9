import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { JournalFile } from "../../src/store/journal.ts";
import { RunFolder } from "../../src/store/run-folder.ts";
import { Snapshots } from "../../src/workspace/snapshots.ts";
import { takeSnapshot } from "../../src/workspace/tracking/files.ts";
import { ChangeTracker } from "../../src/workspace/tracking/tracker.ts";

/** A run that has taken its first snapshot of the project. `restart` gives it as the next process after a kill has it. */
export async function trackedRun(p, settings = {}) {
  vi.stubEnv("UNTILDONE_HOME", join(p.home, "state"));
  const folder = new RunFolder("abc");
  folder.create();
  const journal = new JournalFile(folder);
  const terms = { pid: 1, goal: null, budget: {}, settings };
  journal.record({ type: "run.started", kind: "conversation", workspace: p.dir, ...terms });
  p.snapshots = new Snapshots(folder.snapshots, p.dir);
  const run = {
    journal,
    snapshots: p.snapshots,
    hasJobs: false,
    async restart() {
      await run.tracker?.close();
      run.tracker = new ChangeTracker(run, () => run.hasJobs);
    },
  };
  await run.restart();
  onTestFinished(async () => {
    await run.tracker.close();
    journal.close();
    vi.unstubAllEnvs();
  });
  await takeSnapshot(run, "start");
  return run;
}
