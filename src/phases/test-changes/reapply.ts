import { notices } from "../../agent/notices.ts";
import { tell } from "../../agent/tell.ts";
import { applyChange, takeSnapshot } from "../../workspace/tracking/files.ts";
import { protectionOf } from "../checking/protect.ts";
import type { GoalRun } from "../context.ts";

/** Puts in place what was put back or withdrawn, as far as the user has allowed it since. Gives the tree after that. */
export async function reapplyAllowed(run: GoalRun, tree: string): Promise<string> {
  const { journal } = run;
  const { putBack, withdrawn, stage } = journal.state;
  const protection = await protectionOf(run);
  if (!protection || stage !== "between") return tree;
  const waiting = putBack.filter(({ waits }) => waits);
  const changed = (await protection.allChanges(tree))
    .filter(({ guard }) => guard === "none")
    .map(({ path }) => path);
  const allowed = waiting.filter(({ path }) => protection.isFreed(path) && !changed.includes(path));
  if (allowed.length === 0 && !withdrawn) return tree;

  // The worker goes on from where it was, whatever the answer: its plan and its context speak of those files.
  if (withdrawn) await applyChange(run, withdrawn.tree, withdrawn.from);
  await run.tracker.during("tool", async () => {
    for (const saved of new Set(allowed.map(({ saved }) => saved)))
      await protection.putBack(
        allowed.filter((one) => one.saved === saved),
        saved,
      );
  });
  const paths = allowed.map(({ path }) => path);
  if (paths.length > 0) tell(journal, notices.reapplied(paths));
  journal.record({ type: "work.reapplied", paths });
  return takeSnapshot(run, "verify");
}
