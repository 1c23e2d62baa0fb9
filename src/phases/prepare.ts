import { type StartingState, surveyAgain } from "../checks/copy/copy.ts";
import { Evidence } from "../store/evidence.ts";
import { finishCommit } from "../workspace/tracking/commits.ts";
import { finishRestore, takeSnapshot } from "../workspace/tracking/files.ts";
import { takeFirstBaseline } from "./checking/first-baseline.ts";
import { adoptUsersChanges, checkInPlace } from "./checking/in-place.ts";
import { putBack } from "./checking/protect.ts";
import type { GoalRun } from "./context.ts";
import { reapplyAllowed } from "./test-changes/reapply.ts";
import { undoSwap } from "./test-changes/starting-tests.ts";
import { setUpWorktree } from "./worktree.ts";

/** Learns how things stand before any money is spent: at the start, on a resume, and when the checks have changed. */
export async function prepare(run: GoalRun): Promise<void> {
  const { journal } = run;
  journal.record({ type: "phase.started", phase: "prepare" });
  await setUpWorktree(run);
  await finishRestore(run);
  await undoSwap(run);
  const found = await takeSnapshot(run, journal.state.startTree ? "resume" : "start");
  await finishCommit(run);
  if (journal.state.baseline === null) {
    await takeFirstBaseline(run, found);
    return;
  }

  const { left } = journal.state;
  if (left !== null) await adoptIgnored(run, found, Date.parse(left.time));
  await adoptUsersChanges(run);
  const tree = await reapplyAllowed(run, await putBack(run, found));
  // While attempts work in their copies, the workspace is checked only once it has the work of one.
  if (journal.state.renewal === null || journal.state.race) return;
  // The user may have fixed the environment meanwhile, so a changed result is no sign of a flaky test.
  const verdict = await checkInPlace(run, tree, run.working, { comparable: false });
  journal.record({ type: "baseline.finished", ...verdict, renewed: true });
}

/** An ignored file that the user has added since, such as the `.env` that the model asked for, goes into copies too. */
async function adoptIgnored(
  { journal, workspace, snapshots }: GoalRun,
  tree: string,
  since: number,
): Promise<void> {
  const { survey } = journal.state;
  if (survey === null) return;
  const evidence = new Evidence(journal.folder);
  const start = await surveyAgain({ workspace, snapshots, tree }, evidence.get<StartingState>(survey), since);
  journal.record({ type: "start.surveyed", start: evidence.put(start) });
}
