import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Findings } from "./findings.ts";
import type { Format } from "./format.ts";
import { cargoTest } from "./formats/cargo-test.ts";
import { goTest } from "./formats/go-test.ts";
import { junit } from "./formats/junit.ts";
import { pytest } from "./formats/pytest.ts";
import { records } from "./formats/records.ts";
import { surefire } from "./formats/surefire.ts";
import { tap } from "./formats/tap.ts";
import { unittest } from "./formats/unittest.ts";
import { Lines } from "./lines.ts";
import { placeProbes } from "./probes.ts";
import { askPython } from "./python.ts";
import type { TestReport, TestResult } from "./report.ts";

const FORMATS: Format[] = [records, unittest, pytest, goTest, cargoTest, surefire, tap];

export interface WatchRequest {
  command: string;
  cwd: string;
  /** An empty folder outside the workspace that the command can write to. */
  scratch: string;
  /** A path or glob of JUnit XML that the command writes. It is then the only thing read. */
  report?: string | undefined;
  /** Run this test alone, where the runner allows it. Go by its status: the exit code may speak of others. */
  only?: TestResult | undefined;
}

export interface TestWatch {
  line: string;
  env: Record<string, string>;
  onOutput(chunk: Buffer, stream: "stdout" | "stderr"): void;
  /** Undefined if the command ran no runner that we can read. */
  finish(): Promise<TestReport | undefined>;
}

/** Prepares to learn each test's result from a command: run `line` with `env`, pass on its output, then finish. */
export async function watchTests(request: WatchRequest): Promise<TestWatch> {
  const { command, cwd, scratch, only } = request;
  const results = join(scratch, "results");
  await mkdir(results, { recursive: true });
  const formats = request.report ? [junit(request.report)] : FORMATS;
  const readers = await Promise.all(formats.map((format) => format({ command, cwd, results })));
  const lines = new Lines((line) => {
    for (const reader of readers) reader.onLine?.(line);
  });
  const errorLines = new Lines((line) => {
    for (const reader of readers) reader.onErrorLine?.(line);
  });
  const probed = await placeProbes(request);
  const asked = await askPython({ ...request, command: probed.line });
  return {
    line: asked.line,
    env: { ...probed.env, ...asked.env },
    onOutput(chunk, stream) {
      (stream === "stdout" ? lines : errorLines).write(chunk);
    },
    async finish() {
      lines.end();
      errorLines.end();
      const findings = new Findings(cwd);
      for (const reader of readers) await reader.read(findings);
      const { report } = findings;
      // Some runners call the tests that a filter left out skipped.
      if (report && only)
        report.tests = report.tests.filter((test) => test.status !== "skipped" || test.id === only.id);
      return report;
    },
  };
}
