import { type Ledger, loadLedger } from "../../checks/ledger.ts";
import type { TestChange } from "../../checks/protection/change.ts";
import type { Effect } from "../../checks/protection/effects.ts";
import { matcher } from "../../checks/protection/protection.ts";
import type { KeptChange } from "../../schema/events/test-changes.ts";
import type { Verdict } from "../../schema/events/verification.ts";
import { rulingOn } from "../../schema/fold/test-changes.ts";
import { Evidence } from "../../store/evidence.ts";
import { startedProtection } from "../checking/protect.ts";
import { checksOf } from "../checking/run-checks.ts";
import type { GoalRun } from "../context.ts";

const EFFECTS_NAMED = 30;

/** Asks for a ruling on what has none, or else records why each change stays. */
export async function conclude(
  run: GoalRun,
  verdict: Verdict,
  forReview: TestChange[],
  effects: readonly Effect[],
): Promise<Verdict | undefined> {
  const { journal } = run;
  const { state } = journal;
  const all = (await (await startedProtection(run)).allChanges(verdict.tree)).filter(
    ({ path }) => !state.byproducts.includes(path),
  );
  const renames = await renamesIn(run, verdict.tree, all);
  const unruled = forReview.filter((change) => !rulingOn(state, change));
  // After an interruption, the review that has begun goes on.
  if (unruled.length > 0 && state.review && state.rulingRequest?.verdict.tree === verdict.tree)
    return undefined;
  if (unruled.length > 0) {
    journal.record({
      type: "ruling.requested",
      verdict,
      changes: unruled.map(({ path, what, why, mark }) => ({ path, what, why, mark, to: renames.get(path) })),
      disputed: forReview.map(({ path }) => path),
      effects: [...new Set(effects.map(({ text }) => text))].slice(0, EFFECTS_NAMED),
    });
    return undefined;
  }

  const removed = removedTests(run, loadLedger(new Evidence(journal.folder), verdict.ledger));
  const isInAllowEdit = matcher(state.goal?.allow_edit ?? []);
  const changes = all.map((change): KeptChange => {
    const { path, what, guard } = change;
    const ruling = forReview.includes(change) ? rulingOn(state, change) : undefined;
    const grounds =
      guard === "none"
        ? ({
            by: "user",
            reason: isInAllowEdit(path) ? "It is under allow_edit." : "You said yes when asked.",
          } as const)
        : ruling
          ? ({ by: "review", reason: ruling.reason } as const)
          : ({ by: "addition", reason: "The original files pass too." } as const);
    const to = renames.get(path);
    const removed_tests = removed.filter(({ by }) => by.includes(path)).map(({ id }) => id);
    return { path, what: to ? "renamed" : what, to, ...grounds, removed_tests };
  });
  const others = removed.filter(({ by }) => !all.some(({ path }) => by.includes(path))).map(({ id }) => id);
  if (changes.length + others.length > 0 || state.keptChanges)
    journal.record({ type: "changes.kept", tree: verdict.tree, changes, removed_tests: others });
  return verdict;
}

function removedTests({ journal }: GoalRun, { rolls }: Ledger): { id: string; by: string[] }[] {
  return checksOf(journal.state, "visible").flatMap(({ name }) => rolls[name]?.removed ?? []);
}

/** By old path, the new path of each deleted file that git takes for renamed. */
async function renamesIn(
  { journal, snapshots }: GoalRun,
  tree: string,
  changes: readonly TestChange[],
): Promise<Map<string, string>> {
  const { reference } = journal.state;
  if (reference === null || !changes.some(({ what }) => what === "deleted")) return new Map();
  return snapshots.renames(reference, tree);
}

/** After the files have gone back to `tree`, no ending may list a change that is no longer there. */
export async function forgetUndoneChanges(run: GoalRun, tree: string): Promise<void> {
  const { keptChanges } = run.journal.state;
  if (!keptChanges) return;
  const left = new Set((await (await startedProtection(run)).allChanges(tree)).map(({ path }) => path));
  const changes = keptChanges.changes.filter(({ path }) => left.has(path));
  run.journal.record({ type: "changes.kept", tree: null, changes, removed_tests: keptChanges.removed_tests });
}
