import { rmSync } from "node:fs";
import { takeSnapshot } from "../workspace/tracking/files.ts";
import type { GoalRun } from "./context.ts";
import { stopServers } from "./extensions.ts";
import { endHooks } from "./hooks/around-run.ts";

/** The last act before `done`: ends all that could still write, and holds the files against those that were proven. */
export async function close(run: GoalRun): Promise<"unchanged" | "changed"> {
  const { journal, shell, snapshots } = run;
  await stopServers(run);
  await endHooks(run, "done");
  await run.tracker.during("unknown", () => shell.endProcesses());
  const tree = await takeSnapshot(run, "verify");
  const { latest, proof } = journal.state;
  if (!latest || tree === latest.tree) return "unchanged";

  const paths = (await snapshots.changes(latest.tree, tree)).map(({ path }) => path);
  journal.record({ type: "proof.outdated", paths });
  if (proof?.receipt) rmSync(proof.receipt, { force: true });
  return "changed";
}
