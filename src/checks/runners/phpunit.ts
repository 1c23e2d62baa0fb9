import type { ReportBuilder } from "../reports/builder.ts";
import { readJunitXml } from "../reports/junit-xml.ts";
import { readLines } from "../reports/lines.ts";
import type { WatchedCheck } from "../reports/reader.ts";
import type { ReportedTest } from "../reports/report.ts";
import type { Project } from "./project.ts";
import type { Runner, Watcher } from "./runner.ts";
import { RESULTS_FILE, runsOf, selecting, withFlags } from "./shims.ts";

const SETTINGS = /phpunit(\.dist)?\.xml(\.dist)?$/;
const EVENT = /^##teamcity\[test(Started|Failed|Ignored|Finished) /;
const LOCATION = / locationHint='php_qn:\/\/(.+?)::\\(.+?)::((?:\|.|[^'|])*)'/;
const FATAL = /^(?:PHP )?(?:Fatal|Parse) error: .* in (\/.+\.php)(?::| on line )\d+$/;
/** PHPUnit 9 logs a test with no assertion as an error, and passes all the same. */
const RISKY = /RiskyTestError$/;

export const phpunit: Runner = {
  name: "phpunit",
  language: "PHP",
  toolchain: { program: "php", files: /^composer\.json$/ },
  detect: { tests: command },
  manifests: /^composer\.json$/,
  testFiles: /Test\.php$/,
  declaration: /\bfunction test|#\[Test\]|@test\b/,
  configuration: [{ files: SETTINGS, keys: { "composer.json": ["scripts.test", "autoload-dev.files"] } }],
  watch,
};

function command(project: Project): string | false {
  const program = project.has("vendor/bin/phpunit") ? "vendor/bin/phpunit" : "phpunit";
  if (project.hasFileLike(".", SETTINGS)) return program;
  return project.hasFileLike("tests", /Test\.php$/) && `${program} tests`;
}

function watch({ results, only }: WatchedCheck): Watcher {
  const methods = only?.flatMap(({ title }) => / > (\w+)/.exec(title)?.[1] ?? []);
  const shim = withFlags("phpunit", {
    unless: ["--list-tests", "--list-suites", "--list-groups", "--log-junit", "--log-teamcity"],
    drop: ["--stop-on-*"],
    add: [
      "--log-junit",
      RESULTS_FILE,
      "--log-teamcity",
      `${RESULTS_FILE}.events`,
      ...selecting("--filter", methods),
    ],
  });
  const fatal = new Map<string, string>();
  const onLine = (line: string): void => {
    const file = FATAL.exec(line)?.[1];
    if (file) fatal.set(file, line);
  };
  return {
    shims: { phpunit: shim },
    onLine,
    onErrorLine: onLine,
    async read(report) {
      for (const { file } of await runsOf(results, "phpunit")) {
        if (await readResults(file, report)) report.runners.add("phpunit");
        else {
          await readEvents(`${file}.events`, report).catch(() => {});
          for (const [path, message] of fatal) report.loadError(path, message);
          if (fatal.size > 0) report.runners.add("phpunit");
        }
      }
    },
  };
}

function readResults(path: string, report: ReportBuilder): Promise<boolean> {
  return readJunitXml(path, ({ name, group, file, status, message, failureType = "" }) =>
    report.test({
      title: `${group} > ${name}`,
      file,
      status: RISKY.test(failureType) ? "passed" : status,
      message,
    }),
  );
}

/** The XML is written last. These are written as the tests run, so they say how far a run got that did not end. */
async function readEvents(path: string, report: ReportBuilder): Promise<void> {
  let test: ReportedTest | undefined;
  await readLines(path, (line) => {
    const event = EVENT.exec(line)?.[1];
    const [, file, type = "", name] = LOCATION.exec(line) ?? [];
    if (event === "Started" && name) {
      report.runners.add("phpunit");
      test = {
        title: `${type.replaceAll("\\", ".")} > ${name.replace(/\|(.)/g, "$1")}`,
        file,
        status: "passed",
      };
    } else if (test && event === "Finished") {
      report.test(test);
      test = undefined;
    } else if (test && event) test.status = event === "Failed" ? "failed" : "skipped";
  });
  if (test) report.unfinished(test);
}
