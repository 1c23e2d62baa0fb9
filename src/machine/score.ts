import type { CheckResult } from "../schema/events/verification.ts";

/**
 * How good a tree is, as numbers of which an earlier one outranks all later ones, and higher is better:
 *
 * 1. checks that pass, or fail only by flaky tests;
 * 2. tests that pass, not counting the model's own, and counting flaky ones whatever they did;
 * 3. minus the failing checks that give no measure, so that a crashed linter does not look clean;
 * 4. minus the diagnostics of checks that ran no test;
 * 5. minus the distance of metrics from their targets.
 */
export type Score = readonly [
  checks: number,
  tests: number,
  unmeasured: number,
  diagnostics: number,
  gap: number,
];

export function scoreOf(results: readonly CheckResult[]): Score {
  const scored = results.filter(({ hidden }) => !hidden);
  const failing = scored.filter((result) => !result.passed && !failsOnlyByChance(result));
  const sum = (some: readonly CheckResult[], of: (result: CheckResult) => number | undefined): number =>
    some.reduce((total, result) => total + (of(result) ?? 0), 0);
  return [
    scored.length - failing.length,
    sum(scored, ({ tests }) => tests?.scored),
    -sum(failing, (result) => (isMeasured(result) ? 0 : 1)),
    -sum(failing, ({ diagnostics }) => diagnostics),
    -sum(failing, ({ metric }) => metric?.gap),
  ];
}

/** Above zero if `a` is better than `b`, below if worse, and zero for a tie. */
export function compareResults(a: readonly CheckResult[], b: readonly CheckResult[]): number {
  const other = scoreOf(b);
  return Math.sign(
    scoreOf(a)
      .map((value, rank) => value - (other[rank] ?? 0))
      .find((difference) => difference !== 0) ?? 0,
  );
}

/** Whether a result tells how far there is to go, and not only that there is some way. */
export function isMeasured({ tests, diagnostics, metric }: CheckResult): boolean {
  return (
    (tests !== undefined && tests.passed + tests.failed > 0) ||
    diagnostics !== undefined ||
    metric !== undefined
  );
}

function failsOnlyByChance({ tests }: CheckResult): boolean {
  return tests !== undefined && tests.flaky > 0 && tests.flaky === tests.failed + tests.missing;
}
