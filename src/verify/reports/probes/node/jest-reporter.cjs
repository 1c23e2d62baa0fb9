const STATUS = { passed: "passed", failed: "failed" };

module.exports = class JestReporter {
  /** Set by jest.cjs. */
  static record;

  onTestResult(test, { testFilePath: file, testResults, testExecError, failureMessage }) {
    const { record } = JestReporter;
    const project = test.context?.config?.displayName;
    if (testExecError) record.loadError(file, failureMessage ?? testExecError.message);
    for (const { ancestorTitles, title, status, failing, failureMessages } of testResults) {
      record.test({
        title: [...ancestorTitles, title].join(" > "),
        file,
        variant: project?.name ?? project,
        status: failing && status === "passed" ? "skipped" : (STATUS[status] ?? "skipped"),
        message: failureMessages?.join("\n") || undefined,
      });
    }
  }
};
