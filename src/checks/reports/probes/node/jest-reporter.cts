import type { ReportedTest, TestStatus } from "../../report.ts";
import type { Recorder } from "./channel.ts";

interface TestFile {
  path: string;
  context?: { config?: { displayName?: string | { name: string } } };
}

interface FileResult {
  testExecError?: { message: string };
  failureMessage?: string | null;
  testResults: CaseResult[];
}

interface Case {
  ancestorTitles: string[];
  title: string;
}

interface CaseResult extends Case {
  status: string;
  failing?: boolean;
  failureMessages?: string[];
}

const STATUS: Record<string, TestStatus> = { passed: "passed", failed: "failed" };

class JestReporter {
  /** Set by jest.ts. */
  static record: Recorder;

  onTestStart(file: TestFile): void {
    JestReporter.record.begin(placeOf(file));
  }

  onTestCaseStart(file: TestFile, test: Case): void {
    JestReporter.record.begin({ ...placeOf(file), title: titleOf(test) });
  }

  onTestCaseResult(file: TestFile, test: CaseResult): void {
    JestReporter.record.end(resultOf(file, test));
  }

  onTestResult(file: TestFile, { testResults, testExecError, failureMessage }: FileResult): void {
    const { record } = JestReporter;
    record.end(placeOf(file));
    if (testExecError) record.loadError(file.path, failureMessage ?? testExecError.message);
    for (const test of testResults) record.test(resultOf(file, test));
  }
}

function placeOf({ path, context }: TestFile): Pick<ReportedTest, "file" | "variant"> {
  const project = context?.config?.displayName;
  return { file: path, variant: typeof project === "string" ? project : project?.name };
}

function titleOf({ ancestorTitles, title }: Case): string {
  return [...ancestorTitles, title].join(" > ");
}

function resultOf(file: TestFile, test: CaseResult): ReportedTest {
  const { status, failing, failureMessages } = test;
  return {
    ...placeOf(file),
    title: titleOf(test),
    status: failing && status === "passed" ? "skipped" : (STATUS[status] ?? "skipped"),
    message: failureMessages?.join("\n") || undefined,
  };
}

// Older versions of Jest do not look for a default export.
export = JestReporter;
