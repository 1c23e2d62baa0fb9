import type { Recorder, Status } from "./channel.ts";

interface TestFile {
  context?: { config?: { displayName?: string | { name: string } } };
}

interface FileResult {
  testFilePath: string;
  testExecError?: { message: string };
  failureMessage?: string | null;
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failing?: boolean;
    failureMessages?: string[];
  }[];
}

const STATUS: Record<string, Status> = { passed: "passed", failed: "failed" };

class JestReporter {
  /** Set by jest.ts. */
  static record: Recorder;

  onTestResult(
    test: TestFile,
    { testFilePath: file, testResults, testExecError, failureMessage }: FileResult,
  ): void {
    const { record } = JestReporter;
    const project = test.context?.config?.displayName;
    if (testExecError) record.loadError(file, failureMessage ?? testExecError.message);
    for (const { ancestorTitles, title, status, failing, failureMessages } of testResults) {
      record.test({
        title: [...ancestorTitles, title].join(" > "),
        file,
        variant: typeof project === "string" ? project : project?.name,
        status: failing && status === "passed" ? "skipped" : (STATUS[status] ?? "skipped"),
        message: failureMessages?.join("\n") || undefined,
      });
    }
  }
}

// Older versions of Jest do not look for a default export.
export = JestReporter;
