import type { CheckResult } from "../../schema/events/verification.ts";
import type { RunState } from "../../schema/fold/state.ts";

/** One measure of progress over the run's time. Tests and checks are summed; the others are of one check. */
export interface Series {
  measure: "tests" | "metric" | "diagnostics" | "checks";
  check?: string;
  /** The value at which the work is done. */
  target: number | undefined;
  points: { seconds: number; value: number }[];
}

type Reading = Omit<Series, "points"> & { value: number };

/** `series`, with what the newest results say. */
export function withReadings(series: readonly Series[], run: RunState): Series[] {
  const all = [...series];
  for (const { value, ...reading } of readingsOf(run, series)) {
    const index = all.findIndex(
      ({ measure, check }) => measure === reading.measure && check === reading.check,
    );
    const points = [...(all[index]?.points ?? []), { seconds: run.spent.seconds, value }];
    all[index < 0 ? all.length : index] = { ...reading, points };
  }
  return all;
}

/** Undefined if no check names its tests. Those skipped from the start are not counted. */
export function testsIn(
  results: readonly Pick<CheckResult, "tests">[],
): { passed: number; total: number } | undefined {
  const counts = results.flatMap(({ tests }) => tests ?? []);
  if (counts.length === 0) return undefined;
  return {
    passed: counts.reduce((sum, { passed }) => sum + passed, 0),
    total: counts.reduce((sum, { passed, failed, missing }) => sum + passed + failed + missing, 0),
  };
}

function* readingsOf({ latest, goal }: RunState, known: readonly Series[]): Generator<Reading> {
  const results = latest?.results.filter(({ hidden }) => !hidden) ?? [];
  if (results.length === 0) return;
  const tests = testsIn(results);
  if (tests) yield { measure: "tests", value: tests.passed, target: tests.total };
  for (const { name: check, passed, metric, diagnostics } of results) {
    const limits = goal?.checks.find(({ name }) => name === check)?.metric;
    if (metric)
      yield { measure: "metric", check, value: metric.value, target: limits?.at_most ?? limits?.at_least };
    // A check that passes reports no count, and has reached none.
    const isClean = passed && known.some((one) => one.measure === "diagnostics" && one.check === check);
    if (diagnostics !== undefined || isClean)
      yield { measure: "diagnostics", check, value: diagnostics ?? 0, target: undefined };
  }
  yield { measure: "checks", value: results.filter(({ passed }) => passed).length, target: results.length };
}
