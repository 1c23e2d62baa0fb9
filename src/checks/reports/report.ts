export interface TestResult {
  /** Unique in its report, and the same in every run and every copy of the workspace. */
  id: string;
  /** The full title, with its suites and without its file. */
  title: string;
  /** Relative to where the command ran. */
  file?: string;
  /** A test that is marked todo, ignored or expected to fail is skipped. */
  status: "passed" | "failed" | "skipped";
  message?: string;
  /** Where it failed, as `file:line`. */
  place?: string;
}

export interface TestReport {
  runners: string[];
  tests: TestResult[];
  /** Files and packages that did not load or compile, or that failed outside any test. */
  loadErrors: { file: string; message: string }[];
}
