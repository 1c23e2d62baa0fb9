import { failed } from "../../checks/evaluate.ts";
import type { Verdict } from "../../schema/events/verification.ts";
import { someOf } from "../../util/format.ts";
import { takeSnapshot } from "../../workspace/tracking/files.ts";
import type { GoalRun } from "../context.ts";
import { skipLargeOutput } from "./large-output.ts";
import { adoptChanges, putBack, undoChecksWrites } from "./protect.ts";
import { checksOf, inPlace, ledgerOf, runChecks, verdictFrom } from "./run-checks.ts";

/** Snapshots the files, adopts what the user changed, and puts back what the model may not. Gives their tree. */
export async function settleFiles(run: GoalRun): Promise<string> {
  const tree = await takeSnapshot(run, "verify");
  await adoptUsersChanges(run);
  return putBack(run, tree);
}

/**
 * Makes the user's changes part of the reference, against which protected files are held. Only their own lines
 * go in, so that saving a test does not vouch for what the model did to it.
 */
export async function adoptUsersChanges(run: GoalRun): Promise<void> {
  const { journal, snapshots } = run;
  const { usersChanges, left, tree, reference } = journal.state;
  // After a clean ending, what changed is the user's. After a crash we cannot know, and trust none of it.
  const changes = left && tree ? [...usersChanges, { from: left.tree, to: tree }] : usersChanges;
  if (reference === null || changes.length === 0) return;
  const paths = new Set<string>();
  let onto = reference;
  for (const { from: before, to: after } of changes) {
    for (const { path } of await snapshots.changes(before, after)) paths.add(path);
    onto = (await snapshots.merge({ before, after, onto }, () => "after")).tree;
  }
  await adoptChanges(run, onto, [...paths]);
}

/** The paths that differ between two trees, without those that the checks write themselves. */
export async function changedPaths(
  run: GoalRun,
  from: string | null | undefined,
  to: string,
  { added = true } = {},
): Promise<string[]> {
  if (!from || from === to) return [];
  const byproducts = new Set(run.journal.state.byproducts);
  const changes = await run.snapshots.changes(from, to);
  return changes
    .filter((change) => !run.checkOutput.includes(change))
    .filter(({ path, status }) => !byproducts.has(path) && (added || status !== "added"))
    .map(({ path }) => path);
}

/**
 * Runs the visible checks in the workspace, whose files are `settled`. If those change meanwhile, the result is
 * discarded and the checks run once more.
 */
export async function checkInPlace(
  run: GoalRun,
  settled: string,
  signal: AbortSignal,
  { comparable }: { comparable: boolean },
): Promise<Verdict> {
  const ledger = ledgerOf(run);
  const attempt = async (tree: string, sameTree: boolean) => {
    const checked = await runChecks(run, {
      checks: checksOf(run.journal.state, "visible"),
      tree,
      place: inPlace(run, signal),
      ledger,
      sameTree,
    });
    const { tree: after, tampered } = await undoChecksWrites(run, tree, await takeSnapshot(run, "verify"));
    const moved = [...tampered, ...(await changedPaths(run, tree, after, { added: false }))];
    const written = await run.snapshots.changes(tree, after);
    run.checkOutput.learn(written);
    await skipLargeOutput(run, tree, written);
    return { ...checked, ledger: { ...checked.ledger, tree: after }, after, tampered, moved };
  };
  const first = await attempt(
    settled,
    comparable && ledger.tree !== null && (await changedPaths(run, ledger.tree, settled)).length === 0,
  );
  if (first.moved.length === 0) return verdictFrom(run, first, first.after);

  const second = await attempt(await putBack(run, first.after), false);
  const { tampered } = second;
  if (tampered.length > 0) {
    const summary = `protected files changed while it ran: ${someOf(tampered)}`;
    const evaluations = second.evaluations.map((one) =>
      failed(one, summary, "The code under test must not change them."),
    );
    return verdictFrom(run, { ...second, evaluations }, await putBack(run, second.after));
  }
  return verdictFrom(run, second, second.after);
}
