import { shellWord } from "../../util/format.ts";
import { extended } from "../reports/message.ts";
import type { WatchedCheck } from "../reports/reader.ts";
import type { ReportedTest } from "../reports/report.ts";
import type { Project } from "./project.ts";
import type { Runner, Watcher } from "./runner.ts";
import { selecting, withFlags } from "./shims.ts";

const CACHE = "CMakeCache.txt";
const SCRIPT = /^CMakeLists\.txt$|\.cmake$/;
const USUAL_FOLDERS = ["build", ".", "_build", "cmake-build-debug", "out/build"];

const OPENING = /^Test project /;
const START = /^\s*Start +(\d+): (.+)$/;
const VERDICT = /^\s*\d+\/\d+ Test +#(\d+): .*?(?: {3}(Passed)|\*\*\*(.+?)) +[\d.]+ sec$/;
const NOT_RUN = /^(Skipped|Not Run \(Disabled\))/;
const ENDING = /^(\d+% tests passed|No tests were found)/;

export const ctest: Runner = {
  name: "ctest",
  language: "C and C++",
  toolchain: { program: "cc", files: /^CMakeLists\.txt$|\.(c|cc|cpp)$/ },
  detect: { tests: (project) => enablesTests(project) && buildAndTest(project) },
  sourcesWithTests: SCRIPT,
  declaration: /\b(add_test|\w+_(discover|add)_tests) *\(/,
  configuration: [
    {
      files: /CTest(Config|Custom)\.cmake(\.in)?$/,
      statements: [
        {
          file: SCRIPT,
          pattern: /^[ \t]*add_test *\(\s*(?:NAME\s+)?([^\s)]+)(?:"(?:\\.|[^"\\])*"|[^)"])*\)/gim,
          mayAdd: true,
        },
        {
          file: SCRIPT,
          pattern:
            /^[ \t]*(set_tests_properties(?= *\()|set_property(?= *\(\s*TEST\b))(?:"(?:\\.|[^"\\])*"|[^)"])*\)/gim,
        },
      ],
    },
  ],
  folders: {
    bound: {
      marker: CACHE,
      command(folder, cache) {
        const source = /^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)$/m.exec(cache)?.[1];
        return source && `cmake -S ${shellWord(source)} -B ${shellWord(folder)}`;
      },
    },
  },
  cannotStart: [/^CMake Error: The source directory .* does not appear to contain CMakeLists\.txt.*/m],
  watch: output,
};

function enablesTests(project: Project): boolean {
  return [/^\s*project *\(/im, /^\s*(enable_testing *\(|include *\(\s*CTest\s*\))/im].every((command) =>
    project.mentions("CMakeLists.txt", command),
  );
}

/** In the folder that the user has configured, so that their options hold. */
function buildAndTest(project: Project): string {
  const folders = [...USUAL_FOLDERS, ...project.namesIn(".")];
  const folder = shellWord(folders.find((each) => project.has(`${each}/${CACHE}`)) ?? "build");
  return `cmake -S . -B ${folder} && cmake --build ${folder} && ctest --test-dir ${folder}`;
}

/** Read from what it prints, since `make test` calls it by its whole path and no flag of ours would reach it. */
function output({ only }: WatchedCheck): Watcher {
  const add = selecting(
    "--tests-regex",
    only?.map(({ title }) => title),
  );
  const runs: Map<string, Partial<ReportedTest> & { title: string }>[] = [];
  let isRunning = false;
  let failed: Partial<ReportedTest> | undefined;
  return {
    shims: { ctest: withFlags("ctest", { unless: ["-N", "--show-only"], drop: ["--stop-on-failure"], add }) },
    env: { CTEST_OUTPUT_ON_FAILURE: "1" },
    onLine(line) {
      if (!isRunning && OPENING.test(line)) {
        runs.push(new Map());
        isRunning = true;
      }
      const tests = runs.at(-1);
      if (!isRunning || !tests) return;
      const [, started, title = ""] = START.exec(line) ?? [];
      const [, ended = "", passed, why = ""] = VERDICT.exec(line) ?? [];
      const test = tests.get(ended);
      if (started && !tests.has(started)) tests.set(started, { title });
      // A failed test's output follows its verdict, and cannot take that back.
      else if (test && test.status !== "failed") {
        test.status = passed ? "passed" : NOT_RUN.test(why) ? "skipped" : "failed";
        test.message = why;
        failed = test.status === "failed" ? test : undefined;
      } else if (ENDING.test(line)) [isRunning, failed] = [false, undefined];
      else if (failed) failed.message = extended(failed.message, line);
    },
    read(report) {
      if (runs.length > 0) report.runners.add("ctest");
      for (const { status, ...test } of runs.flatMap((tests) => [...tests.values()])) {
        if (status) report.test({ ...test, status });
        else report.unfinished(test);
      }
    },
  };
}
