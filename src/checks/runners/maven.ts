import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { shellWord } from "../../util/format.ts";
import { extended } from "../reports/message.ts";
import type { Reader, Selected, WatchedCheck } from "../reports/reader.ts";
import { JAVA, readClassReports, sourceOfClass } from "./jvm.ts";
import type { Runner } from "./runner.ts";

const REPORTS = "**/{surefire,failsafe}-reports/TEST-*.xml";
const PLUGIN = /^\[INFO\] --- (maven-)?(surefire|failsafe)/;
const COMPILE_ERROR = /^\[ERROR\] (\/.+\.(?:java|kt)):\[\d+,\d+\] (.*)/;
const TEST_PHASES = /\bmvn[wd]?\s.*\b(test|package|verify|install)\b/;
const NO_TESTS_WANTED = /-D(skipTests|maven\.test\.skip)(=true)?(\s|$)/;
const MAX_BROKEN_FILES = 1000;

const CLASS_BEGINS = /^(?:\[INFO\] )?Running ([\w.$]+)$/;
const CLASS_ENDS = /Tests run: .* in ([\w.$]+)$/;

export const maven: Runner = {
  name: "surefire",
  language: "Java",
  toolchain: JAVA,
  detect: {
    tests: (project) => project.has("pom.xml") && `${project.has("mvnw") ? "./mvnw" : "mvn"} -B test`,
    types: (project) => project.has("pom.xml") && "mvn -B test-compile",
  },
  manifests: /^pom\.xml$/,
  sourcesWithTests: /(Test|Tests|IT)\.(java|kt)$/,
  declaration: /@Test\b/,
  configuration: [
    { files: /(\.mvn\/(maven\.config|jvm\.config|extensions\.xml)|junit-platform\.properties)$/ },
  ],
  cannotStart: [/^.*there is no POM in this directory.*/m],
  async watch(check) {
    const script = shim(check.only);
    return { ...(await surefire(check)), shims: { mvn: script, mvnw: script } };
  },
};

/** Keeps Maven going past a failure. */
function shim(only: readonly Selected[] = []): string {
  // A title is "package.Class > method", and a parameterised test has more after its method.
  const methods = only.flatMap(({ title }) => {
    const [, type, method = ""] = /^(.+?) > (\w+(?=$|[([]))?/.exec(title) ?? [];
    return type ? `${type}#${method}*` : [];
  });
  const alone =
    methods.length > 0
      ? `${shellWord(`-Dtest=${methods.join(",")}`)} -Dsurefire.failIfNoSpecifiedTests=false`
      : "";
  return `
withdraw
: >"$watch_bin/../results/ran.maven"
watch_ending=--fail-at-end
for watch_word; do
  shift
  case $watch_word in
    -ff | --fail-fast | -Dsurefire.skipAfterFailureCount=*) continue ;;
    -fn | --fail-never | -fae | --fail-at-end) watch_ending= ;;
  esac
  set -- "$@" "$watch_word"
done
set -- $watch_ending -Dsurefire.skipAfterFailureCount=0 "$@" ${alone}`;
}

/** The XML that Maven's test plugins leave in each module. */
async function surefire({ command, cwd, results }: WatchedCheck): Promise<Reader> {
  // By the clock that stamps files, which is not quite the one that Date reads.
  const started = (await stat(results)).ctimeMs;
  const broken = new Map<string, string>();
  // Surefire names no test before its class has ended.
  const running = new Set<string>();
  let announced = false;
  let skipped = NO_TESTS_WANTED.test(command);
  return {
    onLine(line) {
      announced ||= PLUGIN.test(line);
      const begun = announced && CLASS_BEGINS.exec(line)?.[1];
      if (begun) running.add(begun);
      else running.delete(CLASS_ENDS.exec(line)?.[1] ?? "");
      skipped ||= line === "[INFO] Tests are skipped.";
      const [, file, error = ""] = COMPILE_ERROR.exec(line) ?? [];
      if (!file || broken.size >= MAX_BROKEN_FILES || broken.get(file)?.includes(error)) return;
      broken.set(file, extended(broken.get(file), line));
    },
    async read(report) {
      const wanted = announced || TEST_PHASES.test(command) || existsSync(join(results, "ran.maven"));
      if (!wanted) return;
      if (report.stage !== "exited")
        for (const name of running) report.unfinishedFile(sourceOfClass(name, cwd) ?? name);
      if (report.stage === "running") return;
      await readClassReports(
        { runner: "surefire", cwd, pattern: REPORTS, toModule: "../../..", started },
        report,
      );
      if (skipped) return;
      if (announced || (broken.size > 0 && TEST_PHASES.test(command))) report.runners.add("surefire");
      for (const [file, message] of broken) report.loadError(file, message);
    },
  };
}
