import type { ReportedTest } from "../../report.ts";
import type { Recorder } from "./channel.ts";

interface Failure {
  message?: string;
  stack?: string;
  location?: { file: string };
}

interface TestCase {
  location: { file: string };
  expectedStatus: string;
  results: { errors: Failure[] }[];
  /** The root, the project, the file, the groups and the test. */
  titlePath(): string[];
  outcome(): "skipped" | "expected" | "unexpected" | "flaky";
}

class PlaywrightReporter {
  /** Set by playwright.ts. */
  static record: Recorder;
  #suite: { allTests(): TestCase[] } | undefined;

  constructor() {
    // A test may start a Playwright of its own.
    delete process.env.PW_TEST_REPORTER;
  }

  printsToStdio(): boolean {
    return false;
  }

  onBegin(_config: unknown, suite: { allTests(): TestCase[] }): void {
    this.#suite = suite;
  }

  onTestBegin(test: TestCase): void {
    PlaywrightReporter.record.begin(resultOf(test));
  }

  onTestEnd(test: TestCase): void {
    PlaywrightReporter.record.end(resultOf(test));
  }

  onError(error: Failure): void {
    PlaywrightReporter.record.loadError(error.location?.file ?? ".", textOf(error));
  }

  onEnd(): void {
    for (const test of this.#suite?.allTests() ?? []) PlaywrightReporter.record.test(resultOf(test));
  }
}

function resultOf(test: TestCase): ReportedTest {
  const [, project, , ...titles] = test.titlePath();
  const outcome = test.outcome();
  const passed = outcome !== "skipped" && test.expectedStatus === "passed";
  return {
    title: titles.join(" > "),
    file: test.location.file,
    variant: project || undefined,
    status: outcome === "unexpected" ? "failed" : passed ? "passed" : "skipped",
    message: test.results.at(-1)?.errors.map(textOf).join("\n") || undefined,
  };
}

function textOf({ stack, message }: Failure): string {
  return stack ?? message ?? "";
}

export = PlaywrightReporter;
