import { memory } from "../agent/briefs.ts";
import { notices } from "../agent/notices.ts";
import { tell } from "../agent/tell.ts";
import { isHalfApplied, rollbackTarget } from "../machine/conditions.ts";
import { MAIN_THREAD } from "../schema/events/conversation.ts";
import { threadOf } from "../schema/fold/threads.ts";
import { someOf } from "../util/format.ts";
import { withoutRunsChanges } from "../workspace/tracking/authorship.ts";
import { restoreTree } from "../workspace/tracking/files.ts";
import type { Moment } from "../workspace/tracking/history.ts";
import { settleFiles } from "./checking/in-place.ts";
import type { GoalRun } from "./context.ts";
import { forgetUndoneChanges } from "./test-changes/record.ts";

/** Goes back to the best snapshot, and tells the model what it had tried. */
export async function rollBack(run: GoalRun): Promise<void> {
  const { journal, snapshots } = run;
  if (isHalfApplied(journal.state)) return withdrawWork(run);
  const target = rollbackTarget(journal.state);
  if (!target) return;
  journal.record({ type: "phase.started", phase: "rollback" });
  const { from, tree, kept } = await returnTo(run, target);
  const undone = (await snapshots.changes(from, tree)).map(({ path }) => path);
  const reason = journal.state.progress.deadEnds.slice(-3).join(" ") || "The rounds since then were worse.";
  tell(journal, notices.rolledBack(target.round, reason));
  if (kept)
    tell(journal, `These files also have later changes, which stay because they may be the user's: ${kept}`);
  journal.record({
    type: "rollback.finished",
    to: target.round,
    from,
    tree,
    reason,
    undone: someOf(undone, 10),
    kept,
  });
}

/** Undoes the run's changes since a snapshot. `kept` names the files that still differ from it. */
export async function returnTo(
  run: GoalRun,
  target: Moment,
): Promise<{ from: string; tree: string; kept: string }> {
  const { journal, snapshots } = run;
  await settleFiles(run);
  let mixed: string[] = [];
  const undo = async (): Promise<string> => {
    const undone = await withoutRunsChanges(journal.state, snapshots, target);
    ({ mixed } = undone);
    return undone.tree;
  };
  const from = await restoreTree(run, undo, "untildone");
  const tree = journal.state.tree ?? target.tree;
  await forgetUndoneChanges(run, tree);
  const kept = (await snapshots.changes(target.tree, tree))
    .filter(({ path }) => !mixed.includes(path) && !journal.state.byproducts.includes(path))
    .map(({ path }) => path);
  return {
    from,
    tree,
    kept: someOf([...mixed.map((path) => `${path} (mixed with the run's)`), ...kept], 10),
  };
}

/** Goes back to the last files that worked, for as long as the run lacks the user's yes. */
async function withdrawWork(run: GoalRun): Promise<void> {
  const { journal } = run;
  const { sound } = journal.state;
  if (!sound) return;
  journal.record({ type: "phase.started", phase: "rollback" });
  const { from, tree } = await returnTo(run, { tree: sound.verdict.tree, seq: sound.seq });
  journal.record({ type: "work.withdrawn", from, tree });
}

/** Empties the context, but for what the user has said and the model's notes. */
export async function startAfresh({ journal }: GoalRun): Promise<void> {
  if (threadOf(journal.state).messages.length > 0) {
    journal.record({
      type: "context.replaced",
      thread: MAIN_THREAD,
      opening: memory(journal.state) || "A fresh start.",
      kept: 0,
    });
  }
  journal.record({ type: "context.cleared" });
}
