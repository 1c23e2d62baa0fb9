import type { ReportBuilder } from "./builder.ts";
import type { TestResult } from "./report.ts";

export type Selected = Pick<TestResult, "id" | "title" | "file">;

/** One run of a check, as a reader is told of it before the command starts. */
export interface WatchedCheck {
  command: string;
  cwd: string;
  /** What the place where it runs adds to the environment. */
  env?: Record<string, string>;
  /** The folder of our probes and shims. */
  scratch: string;
  /** The folder in which they leave what they saw. */
  results: string;
  /** The JUnit XML that the check names, which is then the only thing read. */
  report?: string | undefined;
  /** Run just these tests, where the runner can select them. It may run others too. */
  only?: readonly Selected[] | undefined;
  /** The last line of standard output, while it has no line end. */
  openLine(): string;
}

export interface Reader {
  /** Gets each line of the command's standard output. */
  onLine?(line: string): void;
  /** Gets each line of its standard error. */
  onErrorLine?(line: string): void;
  /** Called at the end, and now and then while the command runs, to learn which tests are running. */
  read?(report: ReportBuilder): Promise<void> | void;
}
