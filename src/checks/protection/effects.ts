// What the worker's changes to tests do, as shown by running the starting tests against its code.

import type { Evaluation } from "../evaluate.ts";
import { matchTests } from "../match-tests.ts";
import type { KnownTest, TestHistory } from "../test-history.ts";
import { holdsTest, type TestChange } from "./change.ts";

/** Something that passes or is gone with the changes, and is otherwise without them. */
export interface Effect {
  /** A whole sentence. */
  text: string;
  /** The file of the test that it is about. A check as a whole has none. */
  file?: string;
  isOfCheck?: true;
  /** It failed at the baseline, so only the user can let a change be what makes it pass. */
  needsUser: boolean;
}

/** One check, with the changes and without them. */
export interface Comparison {
  changed: { history: TestHistory; passed: boolean };
  original: Evaluation;
  changes: readonly TestChange[];
  /** Whether the user has freed a file, or it holds a drafted check. Its tests need not pass in their first form. */
  isExempt(file: string): boolean;
}

export function effectsOn(comparison: Comparison): Effect[] {
  const { changed, original, changes } = comparison;
  const { check } = original;
  const effects = [...effectsOnTests(comparison), ...effectsOnFiles(comparison)];
  const { start } = changed.history;
  if (changed.passed && !original.result.passed) {
    const failedAtStart = start?.passed !== true;
    const text = `"${check.name}" fails with the original files.`;
    const isAllThereIs = !start?.hasTests && !start?.owed.length;
    // Where its tests pass, what else fails is a script's or the configuration's doing. New tests may raise coverage.
    if (isAllThereIs) effects.push({ text, needsUser: failedAtStart });
    else if (effects.length === 0 && changes.some(({ kind }) => kind !== "test"))
      effects.push({
        text,
        isOfCheck: true,
        needsUser: failedAtStart && changes.some(({ kind }) => kind === "harness"),
      });
    // A line added to a test can silence a linter or a type checker that runs after the tests.
    else if (effects.length === 0 && original.seen.diagnostics) effects.push({ text, needsUser: false });
  }
  const shown = check.hidden
    ? effects.map((effect) => ({ ...effect, text: `"${check.name}" fails with the original files.` }))
    : effects;
  return check.by === "model" ? shown.map((effect) => ({ ...effect, needsUser: false })) : shown;
}

function effectsOnTests({ changed, original, changes, isExempt }: Comparison): Effect[] {
  const { tests, removed = [], owed } = changed.history;
  const byWorker = removed.filter(({ by }) => changes.some(({ path }) => by.includes(path)));
  const originals = matchTests(original.history.tests, [...tests, ...removed], () => true);
  const isInProgress = !changed.passed && owed.length > 0;

  const effects: Effect[] = [];
  const add = ({ id, file, start, required }: KnownTest, what: string, isHeld: boolean): void => {
    // A Rust file keeps its new tests when its old ones go back.
    const isNew = !required && file?.endsWith(".rs");
    const needsUser = isHeld && start !== "passed" && !isNew && !isExempt(file ?? "");
    effects.push({ text: `${id} ${what}.`, file, needsUser });
  };
  for (const test of tests) {
    const before = originals.get(test)?.status;
    // A flaky test may have failed by chance, so it counts only against a change that can reach it.
    if (test.flaky && !changes.some((change) => mayReach(change, test))) continue;
    if (test.status === "passed" && before !== "passed" && (before === "failed" || test.start))
      add(test, `${before === "failed" ? "fails" : "does not run"} in its original form`, true);
    if (test.status === "missing" && before === "failed" && !isInProgress)
      add(test, "fails in its original form, and no longer runs", true);
  }
  for (const test of byWorker) {
    const passes = originals.get(test)?.status === "passed";
    add(
      test,
      passes ? "no longer runs" : "does not pass in its original form, and no longer runs",
      !passes && !isInProgress,
    );
  }
  const matched = new Set(originals.values());
  for (const test of original.history.tests)
    if (test.status === "failed" && !matched.has(test) && !isInProgress)
      add({ ...test, start: undefined }, "fails, and no longer runs", true);
  return effects;
}

/** A test file that did not load at the baseline has no tests to follow, so the file itself must come to report some. */
function effectsOnFiles({ changed, original, isExempt }: Comparison): Effect[] {
  const { start, owed } = changed.history;
  return original.history.owed
    .filter((file) => start?.owed.includes(file) && !owed.includes(file) && !isExempt(file))
    .map((file) => ({ text: `${file} does not load in its original form.`, file, needsUser: true }));
}

/** The changes that only the user can allow, and those that need a review. The rest only add, and do no harm. */
export function sortChanges(
  changes: readonly TestChange[],
  effects: readonly Effect[],
): { forUser: TestChange[]; forReview: TestChange[] } {
  const causesOf = (effect: Effect): readonly TestChange[] => {
    if (effect.isOfCheck)
      return changes.filter(({ kind }) => kind === "harness" || (kind === "support" && !effect.needsUser));
    const likely = changes.filter((change) => mayReach(change, effect));
    return effect.file !== undefined && likely.length > 0 ? likely : changes;
  };
  const needUser = new Set(effects.filter(({ needsUser }) => needsUser).flatMap(causesOf));
  const suspects = new Set(effects.flatMap(causesOf));
  return {
    forUser: changes.filter((change) => needUser.has(change)),
    forReview: changes.filter(
      (change) => !needUser.has(change) && (!change.onlyAdds || suspects.has(change)),
    ),
  };
}

function mayReach(change: TestChange, test: { file?: string }): boolean {
  return change.kind !== "test" || test.file === undefined || holdsTest(change, test);
}
