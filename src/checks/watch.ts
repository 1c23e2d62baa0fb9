import { mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { placeProbes } from "./probes.ts";
import { ReportBuilder, type Stage } from "./reports/builder.ts";
import { junit } from "./reports/junit.ts";
import { filesLeft, Lines } from "./reports/lines.ts";
import type { Reader, WatchedCheck } from "./reports/reader.ts";
import type { TestReport } from "./reports/report.ts";
import { tap } from "./reports/tap.ts";
import { RUNNERS } from "./runners/list.ts";

/** `scratch` is an empty folder outside the workspace that the command can write to. */
export type WatchRequest = Omit<WatchedCheck, "results" | "openLine">;

export interface TestWatch {
  line: string;
  env: Record<string, string>;
  onOutput(chunk: Buffer, stream: "stdout" | "stderr"): void;
  /** What has been read so far, and which tests are running. */
  peek(): Promise<ReportBuilder>;
  /** Undefined if the command ran no runner that we can read. */
  finish(stage?: Stage): Promise<TestReport | undefined>;
  /** A runner that started and is newer than any that its probe was tested with, as "vitest 9.0.0". */
  untested(): Promise<string | undefined>;
  /** Whether a failure's text names a probe as its source. The preload is on the stack of every failed import. */
  isOurs(message: string): boolean;
  /** A runner whose flags a shim changed. Its version is not known. */
  shimmed(): Promise<string | undefined>;
}

/** Prepares to learn each test's result from a command: run `line` with `env`, pass on its output, then finish. */
export async function watchTests(request: WatchRequest): Promise<TestWatch> {
  const { cwd, scratch, only } = request;
  const results = join(scratch, "results");
  await mkdir(results, { recursive: true });
  const check: WatchedCheck = { ...request, results, openLine: () => lines.unfinished };
  const watchers = await Promise.all(RUNNERS.map((runner) => runner.watch?.(check) ?? {}));
  // TAP comes last, as it must know what the others reported.
  const readers: Reader[] = request.report ? [await junit(request.report, cwd)] : [...watchers, tap()];
  const lines = new Lines((line) => {
    for (const reader of readers) reader.onLine?.(line);
  });
  const errorLines = new Lines((line) => {
    for (const reader of readers) reader.onErrorLine?.(line);
  });
  const read = async (stage: Stage): Promise<ReportBuilder> => {
    const builder = new ReportBuilder(cwd, stage);
    for (const reader of readers) await reader.read?.(builder);
    return builder;
  };
  return {
    ...(await placeProbes(check, watchers)),
    onOutput: (chunk, stream) => (stream === "stdout" ? lines : errorLines).write(chunk),
    peek: () => read("running"),
    async finish(stage = "exited") {
      lines.end();
      errorLines.end();
      const report = (await read(stage)).build();
      // Some runners call the tests that a filter left out skipped.
      const selected = new Set(only?.map(({ id }) => id));
      if (report && only)
        report.tests = report.tests.filter((test) => test.status !== "skipped" || selected.has(test.id));
      return report;
    },
    async untested() {
      const [note] = await filesLeft(results, ".untested");
      return note && readFile(note, "utf8");
    },
    isOurs: (message) => message.replaceAll(join(scratch, "node/preload"), "").includes(scratch),
    async shimmed() {
      const names = await readdir(results).catch(() => []);
      return names.map((name) => /^\d{4}\.([\w-]+)$/.exec(name)?.[1]).find(Boolean);
    },
  };
}
