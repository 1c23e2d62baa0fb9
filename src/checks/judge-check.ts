import { excerpt } from "../process/excerpt.ts";
import type { CheckResult, TestCounts } from "../schema/events/verification.ts";
import type { Check } from "../schema/goal/goal.ts";
import { formatDuration, plural, someOf } from "../util/format.ts";
import { digestTests } from "./digest.ts";
import { gaveUpEarly } from "./gave-up.ts";
import { gapTo, targetText } from "./metric.ts";
import type { Observation } from "./run-check.ts";
import type { HistoryUpdate, KnownTest, TestHistory } from "./test-history.ts";

const BROKEN_NAMED = 10;
const FEW = 3;
const HANG_ADVICE =
  "Look for an endless loop or wait, and run that test only with a timeout. If it is just slow, leave it: it gets more time in the next run.";

export interface Showing {
  maxBytes: number;
  /** The id under which the whole output is stored, if it is. */
  output: string | undefined;
}

/** A check passes if it exits with 0, and neither its tests nor its metric say otherwise. */
export function judgeCheck(
  check: Check,
  seen: Observation,
  update: HistoryUpdate,
  value: number | undefined,
  showing: Showing,
): CheckResult {
  const { history } = update;
  const tests =
    seen.report || history.tests.length + history.owed.length > 0 ? countTests(history) : undefined;
  const metric =
    check.metric && value !== undefined
      ? { value, gap: gapTo(check.metric, value), ...(history.noisy && { noisy: history.noisy }) }
      : undefined;
  const ran = tests ? tests.passed + tests.failed : 0;

  const failing = history.tests.filter(({ status, knownFailing }) => status === "failed" && !knownFailing);
  const exitedWell = seen.end === "exited" && (seen.exitCode === 0 || failsAsKnown(seen, history));
  const testsHold = !tests || (ran > 0 && failing.length + tests.missing + history.owed.length === 0);
  const passed = exitedWell && testsHold && (!check.metric || metric?.gap === 0);
  const outcome = { name: check.name, passed, seconds: seen.seconds };
  if (check.hidden)
    return { ...outcome, exit_code: null, summary: passed ? "passed" : "failed", digest: "", hidden: "ran" };

  const diagnostics = !passed && ran === 0 ? wholeCount(seen) : undefined;
  const unloaded = new Set([
    ...history.owed,
    ...(passed ? [] : (seen.report?.loadErrors ?? []).map(({ file }) => file)),
  ]).size;
  const facts = [
    tests && testsText(tests, unloaded),
    diagnostics !== undefined && plural(diagnostics, "diagnostic"),
    check.metric &&
      exitedWell &&
      (metric ? `${metric.value}, and must be ${targetText(check.metric)}` : "printed no number"),
    seen.end === "timed-out" && `timed out after ${formatDuration(check.timeout)}`,
    seen.hungAfter !== undefined && `stopped after one test ran for ${formatDuration(seen.hungAfter)}`,
    seen.report?.unfinished?.length && `${someOf(seen.report.unfinished, 3)} did not finish`,
    seen.end === "exited" &&
      !exitedWell &&
      !tests?.failed &&
      (seen.signal ? `killed by ${seen.signal}` : `exit code ${seen.exitCode}`),
  ];
  return {
    ...outcome,
    exit_code: seen.exitCode,
    summary: facts.filter(Boolean).join("; ") || "passed",
    digest: passed
      ? ""
      : [seen.hungAfter && HANG_ADVICE, digestOf(seen, update, showing), seen.blocked]
          .filter(Boolean)
          .join("\n"),
    tests,
    broken: update.broken.length > 0 ? update.broken.slice(0, BROKEN_NAMED) : undefined,
    broken_count: update.broken.length || undefined,
    diagnostics,
    metric,
    never_passed: neverPassed(failing, history),
  };
}

/** The runner's exit code is put down to a test that may fail, unless the output shows another cause. */
function failsAsKnown({ signal, report, diagnostics }: Observation, { tests }: TestHistory): boolean {
  const hasOtherCause = signal !== null || report?.loadErrors.length !== 0 || Boolean(diagnostics);
  return !hasOtherCause && tests.some(({ knownFailing }) => knownFailing);
}

/** The tests that hold a check back, if they are few and all failed at the baseline too. */
function neverPassed(failing: KnownTest[], { tests }: TestHistory): string[] | undefined {
  const isAll =
    failing.every(({ start }) => start === "failed") && tests.every(({ status }) => status !== "missing");
  return isAll && failing.length > 0 && failing.length <= FEW ? failing.map(({ title }) => title) : undefined;
}

/** A tool that was cut short, or met a syntax error, reports few diagnostics, and that is no progress. */
function wholeCount({ diagnostics, end, signal, output }: Observation): number | undefined {
  return end === "exited" && !signal && !gaveUpEarly(output) ? diagnostics : undefined;
}

function countTests({ tests }: TestHistory): TestCounts {
  const counts: TestCounts = { passed: 0, failed: 0, skipped: 0, missing: 0, scored: 0, flaky: 0 };
  for (const { status, required, flaky, knownFailing } of tests) {
    counts[status]++;
    if (knownFailing) counts.known_failing = (counts.known_failing ?? 0) + 1;
    if (required && (status === "passed" || (flaky && status === "failed"))) counts.scored++;
    if (flaky && status === "failed") counts.flaky++;
  }
  return counts;
}

function testsText(
  { passed, failed, missing, skipped, known_failing }: TestCounts,
  unloaded: number,
): string {
  const total = passed + failed + missing;
  return [
    total > 0 ? `${passed} of ${total} tests pass` : "no test ran",
    known_failing && `${known_failing} known to fail`,
    missing > 0 && `${missing} vanished or skipped`,
    skipped > 0 && `${skipped} skipped as before`,
    unloaded > 0 && `${plural(unloaded, "file")} not loading`,
  ]
    .filter(Boolean)
    .join(", ");
}

function digestOf(seen: Observation, update: HistoryUpdate, { maxBytes, output }: Showing): string {
  const explains =
    update.history.tests.some(({ status }) => status === "failed") ||
    seen.report?.loadErrors.some(({ message }) => message !== "");
  const failures = digestTests(update, seen.report, explains ? maxBytes : maxBytes / 2);
  if (explains)
    return output && seen.output ? `${failures}\nThe whole output is in output:${output}.` : failures;
  return [failures, excerpt(seen.output.trim(), maxBytes - failures.length, output)]
    .filter(Boolean)
    .join("\n");
}
