export type TestStatus = "passed" | "failed" | "skipped";

/** One test's result. Probes write it, readers parse into it, and the history keeps it. */
export interface TestResult {
  /** Unique in its report, and the same in every run and every copy of the workspace. */
  id: string;
  /** The full title, with its suites and without its file. */
  title: string;
  /** Relative to where the command ran. */
  file?: string;
  /** A test that is marked todo, ignored or expected to fail is skipped. */
  status: TestStatus;
  message?: string;
  /** Where it failed, as `file:line`. */
  place?: string;
}

/** A result before it has an id: it has the id's parts instead, and its paths may be absolute. */
export interface ReportedTest extends Omit<TestResult, "id"> {
  /** The path within which the title names the test, if that is not its file: a package, say. */
  scope?: string;
  /** Tells apart the projects of one runner that share a file. */
  variant?: string;
}

export interface TestReport {
  runners: string[];
  tests: TestResult[];
  /** Files and packages that did not load or compile, or that failed outside any test. */
  loadErrors: { file: string; message: string }[];
  /** The tests or files that were still running when we stopped the command. */
  unfinished?: string[];
}
