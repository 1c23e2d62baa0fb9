import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { extended } from "../reports/message.ts";
import type { WatchedCheck } from "../reports/reader.ts";
import { JAVA, readClassReports } from "./jvm.ts";
import type { Project } from "./project.ts";
import type { Runner, Watcher } from "./runner.ts";
import { runsOf, withFlags } from "./shims.ts";

const BUILD_FILE = /^(build|settings)\.gradle(\.kts)?$/;
/** A block at the start of a line that configures the test task, on one line or up to its closing brace. */
const TEST_BLOCK =
  /^()(?:(?:tasks\.)?test|tasks\.(?:named|withType|getByName)\W+[tT]est\b[^{\n]*) *\{(?:.*\}[ \t]*$|[\s\S]*?^\})/gm;

/** Gradle has no flags for these. A task that is up to date, or comes from the cache, runs no test. */
const SETTINGS = `
gradle.taskGraph.whenReady { graph ->
  graph.allTasks.findAll { it instanceof Test }.each { task ->
    task.outputs.upToDateWhen { false }
    task.outputs.cacheIf { false }
    task.failFast = false
    task.testLogging.events("started", "passed", "skipped", "failed")
  }
}`;

const EVENT = /^(\S.* > .+) (STARTED|PASSED|SKIPPED|FAILED)$/;
const COMPILE_ERROR = /^(?:(\/.+\.java):\d+: error: |e: (?:file:\/\/)?(\/.+\.kt):)/;
const MAX_BROKEN_FILES = 1000;

export const gradle: Runner = {
  name: "gradle",
  language: "Java",
  toolchain: JAVA,
  detect: {
    tests: (project) => command(project, "test"),
    types: (project) => command(project, "testClasses"),
  },
  manifests: BUILD_FILE,
  sourcesWithTests: /(Test|Tests|Spec)\.(java|kt|groovy)$/,
  declaration: /@(Parameterized)?Test\b|extends Specification\b/,
  configuration: [
    {
      files: /gradle\/wrapper\/gradle-wrapper\.(jar|properties)$/,
      statements: [{ file: BUILD_FILE, pattern: TEST_BLOCK }],
    },
  ],
  cannotStart: [/^Directory '.*' does not contain a Gradle build.*/m, /^Task '.*' not found in .*/m],
  watch,
};

/** A daemon of the user's would run the tests outside the sandbox. */
function command(project: Project, task: string): string | false {
  const program = project.has("gradlew") ? "./gradlew" : "gradle";
  return project.hasFileLike(".", BUILD_FILE) && `${program} --no-daemon ${task}`;
}

async function watch({ cwd, scratch, results }: WatchedCheck): Promise<Watcher> {
  const started = (await stat(results)).ctimeMs;
  const settings = join(scratch, "init.gradle");
  await writeFile(settings, SETTINGS);
  const shim = withFlags("gradle", {
    when: ['*[tT]est" "*', '*" check "*', '*" build "*'],
    unless: ["--dry-run", "-m"],
    drop: ["--fail-fast", "--continue"],
    add: ["--continue", "--init-script", settings],
  });
  const running = new Set<string>();
  const broken = new Map<string, string>();
  return {
    shims: { gradle: shim, gradlew: shim },
    onLine(line) {
      const [, title = "", event] = EVENT.exec(line) ?? [];
      if (event === "STARTED") running.add(title);
      else running.delete(title);
    },
    onErrorLine(line) {
      const file = COMPILE_ERROR.exec(line)?.slice(1).find(Boolean);
      if (file && broken.size < MAX_BROKEN_FILES) broken.set(file, extended(broken.get(file), line));
    },
    async read(report) {
      if ((await runsOf(results, "gradle")).length === 0) return;
      if (report.stage !== "running") {
        const pattern = "**/build/test-results/*/TEST-*.xml";
        await readClassReports({ runner: "gradle", cwd, pattern, toModule: "../../../..", started }, report);
        for (const [file, message] of broken) report.loadError(file, message);
      }
      // The console leaves the package out. With no file, the history matches it later by the test's own name.
      const unfinished = report.stage === "exited" ? [] : [...running];
      for (const title of unfinished) report.unfinished({ title });
      if (broken.size + unfinished.length > 0) report.runners.add("gradle");
    },
  };
}
