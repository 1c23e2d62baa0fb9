import { someOf } from "../util/format.ts";
import { type Evaluation, failed } from "./evaluate.ts";
import { matchTests } from "./match-tests.ts";
import { type Place, runCheck } from "./run-check.ts";
import type { KnownTest } from "./test-history.ts";

export const STRAIGHT_PASSES = 10;
/** With more flaky tests than this, the whole check is repeated in place of each of them. */
const MOST_ALONE = 3;

export function isKnownFlaky({ id }: Pick<KnownTest, "id">, known: readonly string[]): boolean {
  return known.some((name) => id.includes(name));
}

/** Runs a passing check's flaky tests ten times each. One failure, and the check has not passed. */
export async function holdFlakyTests(
  evaluation: Evaluation,
  place: Place,
  known: readonly string[],
): Promise<Evaluation> {
  const { check, history, result } = evaluation;
  const flaky = history.tests.filter(
    (test) => test.flaky && test.status === "passed" && !isKnownFlaky(test, known),
  );
  if (!result.passed || flaky.length === 0) return evaluation;

  for (const group of flaky.length > MOST_ALONE ? [flaky] : flaky.map((test) => [test])) {
    const [first, second] = group;
    const only = first && !second && !first.generated ? [first] : undefined;
    for (let run = 1; run <= STRAIGHT_PASSES; run++) {
      const { report } = await runCheck(check, place, { only });
      const tests = report?.tests.map((test) => ({ ...test, generated: true as const })) ?? [];
      const reported = new Map(
        [...matchTests(tests, group, () => false)].map(([{ id }, test]) => [id, test]),
      );
      const failing = group.filter(({ id }) => reported.get(id)?.status !== "passed").map(({ id }) => id);
      if (failing.length === 0) continue;
      const summary = `flaky: ${someOf(failing, 3)} failed on run ${run} of ${STRAIGHT_PASSES}`;
      const digest = `A flaky test must pass ${STRAIGHT_PASSES} times in a row. Find what makes it vary.\n${reported.get(failing[0] ?? "")?.message ?? ""}`;
      return { ...failed(evaluation, summary, digest), failedOnRepeat: true };
    }
  }
  return evaluation;
}
