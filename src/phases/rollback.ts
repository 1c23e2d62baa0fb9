import { memory } from "../agent/briefs.ts";
import { notices } from "../agent/notices.ts";
import { tell } from "../agent/tell.ts";
import { rollbackTarget } from "../machine/standing.ts";
import { MAIN_THREAD } from "../schema/events/conversation.ts";
import { threadOf } from "../schema/fold/threads.ts";
import { restoreTree } from "../workspace/tracking/files.ts";
import { settleFiles } from "./checking/in-place.ts";
import type { GoalRun } from "./context.ts";

/** Goes back to the best snapshot, and tells the model what it had tried. */
export async function rollBack(run: GoalRun): Promise<void> {
  const { journal } = run;
  const target = rollbackTarget(journal.state);
  if (!target) return;
  journal.record({ type: "phase.started", phase: "rollback" });
  const { from, tree } = await returnTo(run, target);
  const reason = journal.state.progress.attempts.slice(-3).join(" ") || "The rounds since then were worse.";
  tell(journal, notices.rolledBack(target.round, reason));
  journal.record({ type: "rollback.finished", to: target.round, from, tree, reason });
}

/** Puts the files back as in an earlier snapshot, but for those that the user has changed since. */
export async function returnTo(
  run: GoalRun,
  target: { tree: string; seq: number },
): Promise<{ from: string; tree: string }> {
  await settleFiles(run);
  const { usersFiles, reference } = run.journal.state;
  const theirs = Object.entries(usersFiles).flatMap(([path, seq]) => (seq > target.seq ? path : []));
  const tree =
    theirs.length > 0 && reference ? await run.snapshots.graft(target.tree, reference, theirs) : target.tree;
  return { from: await restoreTree(run, tree, "untildone"), tree };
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
