import { strictContext } from "../../checks/change-context.ts";
import { type Evaluation, evaluate } from "../../checks/evaluate.ts";
import { EMPTY_LEDGER, historyOf, type Ledger, loadLedger } from "../../checks/ledger.ts";
import type { TestChange } from "../../checks/protection/change.ts";
import { type Comparison, type Effect, effectsOn } from "../../checks/protection/effects.ts";
import type { Protection } from "../../checks/protection/protection.ts";
import type { Place } from "../../checks/run-check.ts";
import type { Verdict } from "../../schema/events/verification.ts";
import { resultOf } from "../../schema/fold/verification.ts";
import type { Check } from "../../schema/goal/goal.ts";
import { Evidence } from "../../store/evidence.ts";
import { applyChange } from "../../workspace/tracking/files.ts";
import { holdTrial } from "../checking/copy-trial.ts";
import { withinBudget } from "../checking/overtime.ts";
import { checksOf, inCopy, inPlace, runChecks } from "../checking/run-checks.ts";
import type { RunContext } from "../context.ts";

/** Runs the checks on the new code with the starting tests, and says how that differs from `verdict`. */
export async function runStartingTests(
  run: RunContext,
  protection: Protection,
  verdict: Verdict,
  changes: readonly TestChange[],
): Promise<Effect[]> {
  const effects = await effectsOf(run, protection, verdict, changes);
  if (effects.length === 0 || run.journal.state.copyTrial === null) return effects;
  // They may have failed only because they ran in a copy.
  await holdTrial(run);
  return run.journal.state.inPlace === null ? effects : effectsOf(run, protection, verdict, changes);
}

async function effectsOf(
  run: RunContext,
  protection: Protection,
  verdict: Verdict,
  changes: readonly TestChange[],
): Promise<Effect[]> {
  const { journal, snapshots } = run;
  const { state } = journal;
  const ledger = loadLedger(new Evidence(journal.folder), verdict.ledger);
  const isExempt = (file: string): boolean =>
    file !== "" && ["none", "draft"].includes(protection.guardOf(file));
  const withNewTests = await protection.withStartingTests(verdict.tree, changes);
  // A new test may need a helper that has just gone back, and so keep its whole package from building.
  const newTests = await protection.newTestsIn(withNewTests);
  const tree = await snapshots.graft(withNewTests, state.reference ?? withNewTests, newTests);

  const effects: Effect[] = [];
  const checks = [...checksOf(state, "visible"), ...(verdict.passed ? checksOf(state, "hidden") : [])];
  for (let original of await evaluateOn(run, tree, verdict.tree, checks, ledger)) {
    const { check } = original;
    if (check.hidden && original.result.passed) continue;
    const changed = check.hidden
      ? await hiddenResult(run, check, verdict.tree, ledger)
      : { history: historyOf(ledger, check), passed: resultOf(verdict, check.name)?.passed === true };
    // With no tests to tell by, it may be the new ones that make it pass, as under a threshold of coverage.
    if (changed.passed && !original.result.passed && !changed.history.start?.hasTests && newTests.length > 0)
      [original = original] = await evaluateOn(run, withNewTests, verdict.tree, [check], ledger);
    effects.push(...effectsOn({ changed, original, changes, isExempt }));
  }
  // A new project's checks fail at the start because nothing is there yet, its configuration included.
  const isAllNew = state.goal?.new_project && changes.every(({ what }) => what === "added");
  return isAllNew ? effects.map((effect) => ({ ...effect, needsUser: false })) : effects;
}

function hiddenResult(
  run: RunContext,
  check: Check,
  tree: string,
  ledger: Ledger,
): Promise<Comparison["changed"]> {
  return inCopy(run, tree, run.pausing, async (place) => {
    const checked = await runChecks(run, { checks: [check], tree, place, ledger, sameTree: false });
    return {
      history: historyOf(checked.ledger, check),
      passed: checked.evaluations.every(({ result }) => result.passed),
    };
  });
}

async function evaluateOn(
  run: RunContext,
  tree: string,
  current: string,
  checks: readonly Check[],
  ledger: Ledger,
): Promise<Evaluation[]> {
  const { goal, inPlace: cannotCopy } = run.journal.state;
  const rolls = checks.map((check) => {
    const { start, timeLimits } = historyOf(ledger, check);
    return [check.name, { command: check.run, tests: [], owed: start?.owed ?? [], timeLimits }];
  });
  const on =
    (some: readonly Check[]) =>
    (place: Place): Promise<Evaluation[]> =>
      evaluate(
        some.map((check) => withinBudget(run, check)),
        {
          place,
          ledger: { ...EMPTY_LEDGER, rolls: Object.fromEntries(rolls) },
          changeContext: () => strictContext(place.cwd, goal?.known_failing),
          stopsHangs: true,
          digestBytes: 0,
        },
      );
  const copied = checks.filter(({ hidden }) => hidden || cannotCopy === null);
  const here = checks.filter((check) => !copied.includes(check));
  return [
    ...(here.length > 0 ? await swappedIn(run, current, tree, on(here)) : []),
    ...(copied.length > 0 ? await inCopy(run, tree, run.pausing, on(copied)) : []),
  ];
}

/** For checks that do not work in a copy, the starting tests take the place of the worker's for one run. */
async function swappedIn<T>(
  run: RunContext,
  saved: string,
  tree: string,
  work: (place: Place) => Promise<T>,
): Promise<T> {
  const swap = { from: saved, tree };
  run.journal.record({ type: "tests.swapped", swap });
  try {
    await applyChange(run, saved, tree);
    return await run.tracker.during("check", () => work(inPlace(run, run.pausing)));
  } finally {
    await undoSwap(run);
  }
}

/** Brings the worker's tests back, also after a kill. */
export async function undoSwap(run: RunContext): Promise<void> {
  const { swapped } = run.journal.state;
  if (!swapped) return;
  await applyChange(run, swapped.tree, swapped.from);
  run.journal.record({ type: "tests.swapped", swap: null });
}
