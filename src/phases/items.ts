import { blockedBy, isStalled, modelsQuestion } from "../machine/conditions.ts";
import { hasOwnChecks, ownDrafts } from "../schema/fold/goal.ts";
import type { RunState } from "../schema/fold/state.ts";
import { settleFiles } from "./checking/in-place.ts";
import type { GoalRun } from "./context.ts";
import { returnTo, startAfresh } from "./rollback.ts";

/** Closes the checklist's item in hand, or takes up the next with a fresh context. */
export async function turnItem(run: GoalRun): Promise<void> {
  const { journal } = run;
  const { item, items } = journal.state;
  if (item) return closeItem(run, item);
  await startAfresh(run);
  journal.record({
    type: "item.started",
    item: items.findIndex(({ status }) => status === "todo"),
    tree: await settleFiles(run),
  });
}

async function closeItem(run: GoalRun, item: NonNullable<RunState["item"]>): Promise<void> {
  const { journal, snapshots } = run;
  const { state } = journal;
  const question = state.proof
    ? undefined
    : (blockedBy(state) ?? (isStalled(state) ? "Its checks stopped improving." : undefined));
  const closed = { type: "item.finished", item: item.index } as const;
  if (question === undefined) {
    journal.record({
      ...closed,
      status: hasOwnChecks(state) ? "proven" : "unverified",
      reference: state.reference ?? item.tree,
    });
    return;
  }
  // Half of an item would break the checks of the next. Its work stays in the snapshot of its last round.
  await returnTo(run, item);
  const reference = await snapshots.graft(journal.state.reference ?? item.tree, item.tree, ownDrafts(state));
  journal.record({ ...closed, status: "parked", question, model_said: modelsQuestion(state), reference });
}
