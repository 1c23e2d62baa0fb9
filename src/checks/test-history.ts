import { dirname } from "node:path/posix";
import type { TestReport, TestResult } from "./reports/report.ts";

/** A test that a check has been seen to have, and what it last did. */
export interface KnownTest extends Pick<TestResult, "id" | "title" | "file"> {
  status: TestResult["status"] | "missing";
  /** It has run, and the model did not add it, so it may never vanish or be skipped. */
  required: boolean;
  flaky: boolean;
  /** It has turned up under a new id, and was matched by its title. */
  moved?: true;
}

/** All that is remembered of one check from run to run. */
export interface TestHistory {
  command: string | null;
  tests: KnownTest[];
  /** Test files that failed to load, and have yet to report a test. */
  owed: string[];
  /** Whether its metric differs from run to run; unknown until it has been sampled. */
  noisy?: boolean;
}

/** What the history needs to know of the workspace. */
export interface ChangeContext {
  /** The files are as they were when the history was last updated. */
  sameTree: boolean;
  addedByModel(test: TestResult): boolean;
  /** The user has changed it, or whatever decides that it runs. */
  isExcused(test: Partial<Pick<KnownTest, "file" | "status">>): boolean;
  /** Its file is not held in place, so it may turn up under another id. */
  mayMove(test: KnownTest): boolean;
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
  const reported = report?.tests ?? [];
  const { earlierOf, gone } = match(before.tests, reported, now);
  const update: HistoryUpdate = { history: { ...before, tests: [], owed: [] }, broken: [], newlyFlaky: [] };

  for (const test of reported) {
    const earlier = earlierOf.get(test.id);
    const ran = test.status !== "skipped";
    const required = ran
      ? earlier?.required || !now.addedByModel(test)
      : earlier?.required === true && !now.isExcused(earlier);
    const flipped =
      now.sameTree && ran && earlier?.status === (test.status === "passed" ? "failed" : "passed");
    const status = !ran && required ? "missing" : test.status;
    update.history.tests.push({
      id: test.id,
      title: test.title,
      file: test.file,
      status,
      required,
      flaky: flipped || earlier?.flaky === true,
      moved: earlier?.moved,
    });
    if (flipped && !earlier?.flaky) update.newlyFlaky.push(test.id);
    if (earlier?.status === "passed" && (status === "failed" || status === "missing"))
      update.broken.push(test.id);
  }
  for (const entry of gone.filter((entry) => entry.required && !now.isExcused(entry))) {
    update.history.tests.push({ ...entry, status: "missing" });
    if (entry.status === "passed") update.broken.push(entry.id);
  }
  update.history.owed = stillOwed(before, report, now);
  return update;
}

function match(
  known: KnownTest[],
  reported: TestResult[],
  { mayMove }: ChangeContext,
): { earlierOf: Map<string, KnownTest>; gone: KnownTest[] } {
  const earlierOf = new Map(known.map((entry) => [entry.id, entry]));
  const ids = new Set(reported.map(({ id }) => id));
  const gone = new Set(known.filter(({ id }) => !ids.has(id)));
  // The whole title first, then its last part alone, which survives the renaming of a module or a group.
  for (const key of gone.size > 0 ? [(title: string) => title, ownName] : []) {
    const newcomers = new Map<string, string[]>();
    for (const { id, title } of reported.filter(({ id }) => !earlierOf.has(id))) {
      newcomers.set(key(title), [...(newcomers.get(key(title)) ?? []), id]);
    }
    for (const entry of gone) {
      const id =
        newcomers.has(key(entry.title)) && mayMove(entry)
          ? newcomers.get(key(entry.title))?.shift()
          : undefined;
      if (id === undefined) continue;
      earlierOf.set(id, { ...entry, moved: true });
      gone.delete(entry);
    }
  }
  return { earlierOf, gone: [...gone] };
}

/** A title without the groups, classes or modules around it. */
export function ownName(title: string): string {
  return title.split(/ > |::/).at(-1) ?? title;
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
