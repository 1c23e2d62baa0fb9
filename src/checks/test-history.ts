import { dirname } from "node:path/posix";
import type { TimeLimits } from "./hangs.ts";
import { matchTests, type NamedTest } from "./match-tests.ts";
import type { TestReport, TestResult } from "./reports/report.ts";

/** A test that a check has been seen to have, and what it last did. */
export interface KnownTest extends NamedTest {
  status: TestResult["status"] | "missing";
  /** It has run, and the model did not add it, so it may never vanish or be skipped. */
  required: boolean;
  flaky: boolean;
  /** What it did at the baseline, if it ran then. */
  start?: "passed" | "failed";
  /** It fails, and `known_failing` lets it. */
  knownFailing?: true;
  /** It has turned up under a new id, and was matched by its title. */
  moved?: true;
}

/** A test that went with a change to these paths. It is required again once they are as they were. */
export interface RemovedTest extends KnownTest {
  by: string[];
}

/** All that is remembered of one check from run to run. */
export interface TestHistory {
  command: string | null;
  tests: KnownTest[];
  removed?: RemovedTest[];
  /** Test files that failed to load, and have yet to report a test. */
  owed: string[];
  /** How the check stood at the baseline. Whoever judges the check fills in `passed`. */
  start?: { passed: boolean; hasTests: boolean; owed: string[] };
  /** Whether its metric differs from run to run; unknown until it has been sampled. */
  noisy?: boolean;
  timeLimits?: TimeLimits;
  /** Its last run was stopped, so a test that failed then may only have lacked the time. */
  wasStopped?: boolean;
}

/** What the history needs to know of the workspace. */
export interface ChangeContext {
  /** The files are as they were when the history was last updated. */
  sameTree: boolean;
  /** The protected files are as the user gave or allowed them, so the results can serve as a baseline. */
  hasStartingTests: boolean;
  addedByModel(test: TestResult): boolean;
  /** The user has changed it, or whatever decides that it runs. */
  isExcused(test: Partial<Pick<KnownTest, "file" | "status">>): boolean;
  /** The newly changed paths that account for its going, if any do. */
  removedBy(test: KnownTest): string[];
  isChanged(path: string): boolean;
  /** Its file is not held in place, so it may turn up under another id. */
  mayMove(test: KnownTest): boolean;
  isGenerated(test: NamedTest): boolean;
  isKnownFailing(test: NamedTest): boolean;
  declaresTests(file: string): boolean;
}

export interface HistoryUpdate {
  history: TestHistory;
  /** Ids of tests that passed last time, and now do not. */
  broken: string[];
  /** Ids of tests that have just been seen to pass and fail on one tree. */
  newlyFlaky: string[];
}

export function emptyHistory(command: string | null): TestHistory {
  return { command, tests: [], owed: [] };
}

/** Holds a check's report against all that it reported before. A test that is gone stays, as `missing`. */
export function updateHistory(
  before: TestHistory,
  report: TestReport | undefined,
  now: ChangeContext,
): HistoryUpdate {
  const reported = (report?.tests ?? []).map(({ id, title, file, status }) => {
    return { id, title, file, status, generated: now.isGenerated({ id, title, file }) || undefined };
  });
  const known: (KnownTest & { by?: string[] })[] = [...before.tests, ...(before.removed ?? [])];
  const matches = matchTests(known, reported, now.mayMove);
  const [tests, removed]: [KnownTest[], RemovedTest[]] = [[], []];
  const [broken, newlyFlaky]: [string[], string[]] = [[], []];

  /** Keeps a required test that did not run, as removed or as missing. False if it is simply forgotten. */
  const keepAbsent = ({ by: earlierBy = [], ...test }: (typeof known)[number]): boolean => {
    if (!test.required || now.isExcused(test) || earlierBy.some((file) => now.isExcused({ file })))
      return false;
    const by = earlierBy.some(now.isChanged) ? earlierBy : now.removedBy(test);
    if (by.length > 0) removed.push({ ...test, by });
    else tests.push({ ...test, status: "missing", knownFailing: undefined });
    if (by.length === 0 && test.status === "passed") broken.push(test.id);
    return true;
  };

  const isComparable = now.sameTree && !before.wasStopped && !report?.unfinished;
  for (const test of reported) {
    const earlier = matches.get(test);
    const { id, status } = test;
    if (status === "skipped") {
      if (!earlier || !keepAbsent({ ...earlier, id })) tests.push({ ...test, required: false, flaky: false });
      continue;
    }
    const required = earlier?.required || !now.addedByModel(test);
    const flipped = isComparable && earlier?.status === (status === "passed" ? "failed" : "passed");
    const isStart = now.hasStartingTests && (!before.start || now.isExcused(test));
    const start =
      status === "failed" && isStart ? status : (earlier?.start ?? (isStart ? status : undefined));
    const mayFail = status === "failed" && required && start !== "passed" && now.isKnownFailing(test);
    tests.push({
      ...test,
      required,
      flaky: flipped || earlier?.flaky === true,
      start,
      knownFailing: mayFail || undefined,
      moved: earlier?.moved ?? ((earlier && earlier.id !== id && !test.generated) || undefined),
    });
    if (flipped && !earlier?.flaky) newlyFlaky.push(id);
    if (earlier?.status === "passed" && status === "failed") broken.push(id);
  }
  const matched = new Set(matches.values());
  for (const test of known) if (!matched.has(test)) keepAbsent(test);

  const owed = stillOwed(before, report, now);
  const first = now.hasStartingTests ? { passed: false, hasTests: tests.length > 0, owed } : undefined;
  return { history: { ...before, tests, removed, owed, start: before.start ?? first }, broken, newlyFlaky };
}

/** A load error names a test file, a package's folder, "." for the whole project, or the source that broke the build. */
function stillOwed(before: TestHistory, report: TestReport | undefined, now: ChangeContext): string[] {
  const { tests = [], loadErrors = [] } = report ?? {};
  const reportedBefore = new Set(
    before.tests.filter(({ status }) => status !== "missing").map(({ id }) => id),
  );
  const newcomers = tests.filter(({ id }) => !reportedBefore.has(id));
  // Where it is not known which tests were held up, one that did not report last time is the only sign.
  const hasReported = (owed: string): boolean =>
    tests.some(({ file }) => file !== undefined && (file === owed || dirname(file) === owed)) ||
    newcomers.some(({ file }) => file === undefined || owed === "." || file.startsWith(`${owed}/`));
  // When a build that worked breaks, its tests are in the history, and the file to blame may never have one there.
  const brokeTheBuild = tests.length === 0 && before.tests.length > 0;
  const unloaded = loadErrors
    .map(({ file }) => file)
    .filter((file) => !brokeTheBuild || now.isExcused({ file }));
  return [...new Set([...before.owed.filter((file) => !now.isExcused({ file })), ...unloaded])].filter(
    (file) =>
      !hasReported(file) &&
      !now.addedByModel({ id: file, title: file, file, status: "failed" }) &&
      now.declaresTests(file),
  );
}
