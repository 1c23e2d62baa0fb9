import { FIRST_LIMITS } from "../../checks/hangs.ts";
import { historyOf } from "../../checks/ledger.ts";
import type { TestResult } from "../../checks/reports/report.ts";
import { runCheck } from "../../checks/run-check.ts";
import { excerpt } from "../../process/excerpt.ts";
import type { CheckResult, Verdict } from "../../schema/events/verification.ts";
import { spentBudget } from "../../schema/fold/budget.ts";
import type { Check } from "../../schema/goal/goal.ts";
import { plural } from "../../util/format.ts";
import { takeSnapshot } from "../../workspace/tracking/files.ts";
import type { GoalRun } from "../context.ts";
import { protectionOf } from "./protect.ts";
import { checksOf, inPlace, ledgerOf } from "./run-checks.ts";

/** A quicker suite is not worth a second start of its runner. */
const SLOW_SECONDS = 20;
/** Of a suite's tests. With more failing than this, little would be saved. */
const FAILING_SHARE = 1 / 2;
/** The whole suite then runs again, so that the worker learns what else it has broken. */
const MOST_IN_A_ROW = 2;
const DIGEST_BYTES = 6000;

/**
 * Runs only the tests that failed last time, where the suites are slow. If every one of them still fails, the round
 * cannot be an improvement, and this gives its verdict. Otherwise the whole suites must run.
 */
export async function verdictOfFailingTests(run: GoalRun, tree: string): Promise<Verdict | undefined> {
  const { state } = run.journal;
  const { latest, renewal, progress } = state;
  if (!latest || latest.passed || renewal || spentBudget(state) || progress.partial >= MOST_IN_A_ROW)
    return undefined;
  const failing = latest.results.filter(({ passed, hidden }) => !passed && !hidden);
  if (failing.length === 0 || !failing.every((result) => isWorthSelecting(run, result))) return undefined;
  if ((await (await protectionOf(run))?.allChanges(tree))?.length) return undefined;

  const results = [...latest.results];
  for (const before of failing) {
    const check = checksOf(state, "visible").find(({ name }) => name === before.name);
    const again = check && (await stillFailing(run, check));
    if (!again) return undefined;
    results[results.indexOf(before)] = {
      ...before,
      ...accountOf(again.tests),
      seconds: again.seconds,
      broken: undefined,
      broken_count: undefined,
    };
  }
  return { ...latest, tree: await takeSnapshot(run, "verify"), results, partial: true };
}

function isWorthSelecting({ unselectable, journal }: GoalRun, result: CheckResult): boolean {
  const { name, seconds, tests, metric } = result;
  const isSlow = seconds >= SLOW_SECONDS || journal.state.latest?.partial;
  if (!tests || metric || !isSlow || unselectable.has(name)) return false;
  return (
    tests.missing === 0 && tests.failed > 0 && tests.failed <= (tests.passed + tests.failed) * FAILING_SHARE
  );
}

/** Their new results, or undefined if any has passed or did not run. */
async function stillFailing(
  run: GoalRun,
  check: Check,
): Promise<{ tests: TestResult[]; seconds: number } | undefined> {
  const history = historyOf(ledgerOf(run), check);
  if (history.owed.length > 0 || history.wasStopped) return undefined;
  const only = history.tests.filter(({ status, knownFailing }) => status === "failed" && !knownFailing);
  const options = { only, timeLimits: history.timeLimits ?? FIRST_LIMITS };
  const { report, end, seconds } = await run.tracker.during("check", () =>
    runCheck(check, inPlace(run, run.pausing), options),
  );
  const ran = report?.tests.filter(({ status }) => status !== "skipped") ?? [];
  if (ran.length >= history.tests.filter(({ status }) => status !== "skipped").length)
    run.unselectable.add(check.name);
  const failed = ran.filter(({ id, status }) => status === "failed" && only.some((test) => test.id === id));
  return end === "exited" && only.length > 0 && failed.length === only.length
    ? { tests: failed, seconds }
    : undefined;
}

function accountOf(tests: readonly TestResult[]): Pick<CheckResult, "summary" | "digest"> {
  const failures = tests.map(({ id, message = "" }) =>
    `${id}\n${excerpt(message, DIGEST_BYTES / tests.length)}`.trim(),
  );
  return {
    summary: `still failing: ${plural(tests.length, "test")}; the others were not run`,
    digest: excerpt(failures.join("\n\n"), DIGEST_BYTES),
  };
}
