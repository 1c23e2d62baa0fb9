import { existsSync, renameSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { ReportBuilder } from "../reports/builder.ts";
import { readJunitXml, type TestCase } from "../reports/junit-xml.ts";
import { filesLeft } from "../reports/lines.ts";
import { detached, extended } from "../reports/message.ts";
import { PythonModules } from "../reports/python-modules.ts";
import type { Reader, WatchedCheck } from "../reports/reader.ts";
import type { TestStatus } from "../reports/report.ts";
import type { Project } from "./project.ts";
import { configures, configuresPytest, pythonShim, pythonTool, sharedSettings } from "./python.ts";
import type { Runner } from "./runner.ts";

/** pytest expands the variable, which is set only inside a test: a run that a test starts writes elsewhere. */
const SHARED_XML = "$PYTEST_CURRENT_TEST.xml";
const RUNS_NO_TESTS = /\s--(co|collect-only|fixtures|markers)(\s|$)/;
export const PYTEST_ENDING = /^(=+ )?(\d+ [a-z ]+(, \d+ [a-z ]+)*|no tests ran) in [\d.]+ ?s/;

const CONFIGURATION = ["pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];
/** The option's lines: the first, and those that are indented under it. */
const ADDOPTS = /^addopts\b.*(\n[ \t].*)*/m;
const NAMES_XML = /--junit-?xml[=\s"',]+([^\s"',;&|]+)/;
const BEGINNING = /^=+ test session starts =+$/;
const WROTE_XML = /^-+ generated xml file: (.+?) -+$/;
const BROKEN_CONFTEST = /^\w+ while loading conftest '(.+)'\.$/;

const TEST_FILE = /^test_.*\.py$|_test\.py$/;
/** With -v: a test's id as it begins, with its verdict later on that line or, under xdist, on one of its own. */
const BEGUN = /^(\S+\.py::[^\s[]+(?:\[.*?\])?) /;
const VERDICT = /(?:^|\s)(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b/;
const OF_A_WORKER = /^\[gw\d+\] (?:\[.*?\] )?[A-Z]+ (.+?) ?$/;
const STATUS: Record<string, TestStatus> = {
  PASSED: "passed",
  XPASS: "passed",
  FAILED: "failed",
  ERROR: "failed",
};

export const pytest: Runner = {
  name: "pytest",
  language: "Python",
  toolchain: { program: "python3", files: /^(pyproject\.toml|setup\.cfg|requirements.*\.txt)$|\.py$/ },
  detect: {
    tests: (project) =>
      (configuresPytest(project) || isTestedPackage(project)) && pythonTool(project, "pytest"),
    // Projects in any language keep Python scripts among their tests.
    guess: (project) => hasTests(project) && pythonTool(project, "pytest"),
    types: (project) => configures(project, "mypy") && `${pythonTool(project, "mypy")} .`,
    lint: (project) => configures(project, "ruff") && `${pythonTool(project, "ruff")} check .`,
  },
  manifests: /^(pyproject\.toml|setup\.py)$/,
  testFiles: TEST_FILE,
  supportFiles: /^conftest\.py$|\.ambr$/,
  declaration: /\bdef test/,
  configuration: [
    { files: /(\.?pytest\.(ini|toml)|conftest\.py)$/, ...sharedSettings("pytest") },
    { files: /\.coveragerc$/, ...sharedSettings("coverage") },
    { programs: /^tox$/, files: /tox\.(ini|toml)$/, ...sharedSettings("tox") },
    { programs: /^nox$/, files: /noxfile\.py$/ },
  ],
  linters: [
    { programs: /^mypy$/, files: /\.?mypy\.ini$/, ...sharedSettings("mypy") },
    { programs: /^pyright$/, files: /pyrightconfig\.json$/, ...sharedSettings("pyright") },
    { programs: /^ruff$/, files: /\.?ruff\.toml$/, ...sharedSettings("ruff") },
    { programs: /^flake8$/, files: /\.flake8$/, ...sharedSettings("flake8") },
    { programs: /^pylint$/, files: /\.?pylintrc$/, ...sharedSettings("pylint") },
    { programs: /^black$/, ...sharedSettings("black") },
  ],
  cannotStart: [/^\S*python[\d.]*: (No module named|can't open file) .*/m],
  async watch(check) {
    const { command, cwd, results, report } = check;
    const wantsXml =
      !report && !RUNS_NO_TESTS.test(command) && (await configuredXml(command, cwd)) === undefined;
    const [xml, progress] = [await xmlReader(check), progressReader(check)];
    return {
      ...(await pythonShim(check, wantsXml ? join(results, SHARED_XML) : undefined)),
      onErrorLine: xml.onErrorLine,
      onLine(line) {
        xml.onLine(line);
        progress.onLine(line);
      },
      async read(builder) {
        if (builder.stage !== "running") await xml.read(builder);
        if (builder.stage !== "exited") await progress.read(builder);
      },
    };
  },
};

function isTestedPackage(project: Project): boolean {
  if (!project.has("pyproject.toml", "setup.py")) return false;
  return hasTests(project) || project.has("tests", "test") || project.hasInSubfolder("tests");
}

function hasTests(project: Project): boolean {
  return [".", "tests", "test"].some((folder) => project.hasFileLike(folder, TEST_FILE));
}

/** pytest writes its XML last. Until then, only its output says how far it has got. */
function progressReader({ cwd, results, openLine }: WatchedCheck): Required<Omit<Reader, "onErrorLine">> {
  const statuses = new Map<string, TestStatus | undefined>();
  let current: string | undefined;
  let isSummary = false;
  return {
    onLine(line) {
      if (line.startsWith("===")) isSummary = !BEGINNING.test(line);
      if (BEGINNING.test(line) || PYTEST_ENDING.test(line)) statuses.clear();
      if (isSummary) return;
      const begun = BEGUN.exec(line)?.[1];
      if (begun) statuses.set(begun, undefined);
      current = begun ?? current;
      const verdict = current && VERDICT.exec(line.slice(begun?.length))?.[1];
      const ended = verdict && (OF_A_WORKER.exec(line)?.[1] ?? current);
      if (ended) statuses.set(ended, STATUS[verdict] ?? "skipped");
    },
    async read(report) {
      const open = BEGUN.exec(openLine())?.[1];
      const tests = open && !VERDICT.test(openLine()) ? new Map(statuses).set(open, undefined) : statuses;
      if (tests.size === 0) return;
      const root = await realpath(cwd);
      const modules = new PythonModules(root, [...(await shimmedRuns(results)).values()].at(-1) ?? root);
      report.runners.add("pytest");
      for (const [id, status] of tests) {
        const [, path = "", names = "", parameters = ""] = /^(.+?)\.py::([^[]+)(.*)$/.exec(id) ?? [];
        const { file } = await modules.locate(path.replaceAll("/", "."));
        const test = { title: names.replaceAll("::", " > ") + parameters, file };
        if (status) report.test({ ...test, status });
        else report.unfinished(test);
      }
    },
  };
}

/** The JUnit XML that pytest was asked for, or that the project has it write anyway. */
async function xmlReader({ command, cwd, results }: WatchedCheck): Promise<Required<Reader>> {
  // By the clock that stamps files, which is not quite the one that Date reads.
  const started = (await stat(results)).ctimeMs;
  const shared = join(results, SHARED_XML);
  const unshimmed = new Set<string>();
  const mentioned = new Set<string>();
  let announced = /\bpytest\b/.test(command);
  let unfinished = false;
  let conftest: { file: string; message: string } | undefined;

  // The next run would write over it.
  const setAside = (): void => {
    if (!existsSync(shared)) return;
    const path = join(results, `${unshimmed.size}.xml`);
    renameSync(shared, path);
    unshimmed.add(path);
  };
  return {
    onLine(line) {
      const theirs = WROTE_XML.exec(line)?.[1];
      if (theirs && !theirs.startsWith(results)) mentioned.add(theirs);
      if (BEGINNING.test(line)) unfinished = true;
      else if (theirs || PYTEST_ENDING.test(line)) {
        announced = true;
        unfinished = false;
        setAside();
      }
    },
    onErrorLine(line) {
      const file = BROKEN_CONFTEST.exec(line)?.[1];
      if (file) conftest = { file, message: line };
      else if (conftest) conftest.message = extended(conftest.message, line);
    },
    async read(report) {
      // Unless it was announced, it may have been started by a test of another runner.
      if (announced || report.runners.size === 0) setAside();
      const runs = await shimmedRuns(results);
      if (runs.size + unshimmed.size === 0 && !announced && !unfinished && !conftest) return;
      const root = await realpath(cwd);
      const configured = await configuredXml(command, cwd);
      const named = [configured, NAMES_XML.exec(command)?.[1]].flatMap((path) =>
        path ? resolve(root, path) : [],
      );
      if (runs.size > 0 || conftest || (unfinished && !RUNS_NO_TESTS.test(command)))
        report.runners.add("pytest");
      if (conftest) report.loadError(conftest.file, conftest.message);
      // Beside a run that we know of, the output may be quoting one that a test started.
      if (runs.size + unshimmed.size === 0) named.push(...mentioned);
      for (const path of [...unshimmed, ...named]) if (!runs.has(path)) runs.set(path, root);
      for (const [path, folder] of runs) {
        const written = (await stat(path).catch(() => undefined))?.mtimeMs ?? 0;
        if (written > started) await readRun(path, new PythonModules(root, folder), report);
      }
    },
  };
}

/** The XML file that pytest's own settings name, which ours must not displace. Empty if they forbid any. */
async function configuredXml(command: string, cwd: string): Promise<string | undefined> {
  const files = CONFIGURATION.map((name) => readFile(join(cwd, name), "utf8").catch(() => ""));
  const options = (await Promise.all(files)).map((text) => ADDOPTS.exec(text)?.[0]);
  const settings = [process.env.PYTEST_ADDOPTS, ...options].join("\n");
  return `${command}\n${settings}`.includes("no:junitxml") ? "" : NAMES_XML.exec(settings)?.[1];
}

/** Each XML file that the shim expects, and the folder in which its run started. */
async function shimmedRuns(results: string): Promise<Map<string, string>> {
  const runs = new Map<string, string>();
  for (const path of await filesLeft(results, ".pytest")) {
    const [given = "", xml] = (await readFile(path, "utf8")).split("\n");
    const folder = await realpath(given).catch(() => given);
    if (xml) runs.set(resolve(folder, xml), folder);
  }
  return runs;
}

async function readRun(path: string, modules: PythonModules, report: ReportBuilder): Promise<void> {
  // A test that fails and then breaks its teardown is there twice.
  const cases = new Map<string, TestCase>();
  const isReport = await readJunitXml(path, (testCase) => {
    const key = `${testCase.className} ${testCase.name}`;
    if (testCase.name === "" || cases.get(key)?.status === "failed") return;
    cases.set(key, Object.assign(testCase, { message: explained(testCase.message) }));
  });
  if (isReport) report.runners.add("pytest");
  for (const { name, className, status, message } of cases.values()) {
    // A case with no class is a whole file that was skipped or did not load, or pytest's own crash.
    if (className === "" || className === "pytest") {
      if (status === "failed") report.loadError((await modules.locate(name)).file ?? name, message);
      continue;
    }
    const { file, rest } = await modules.locate(className);
    report.test({ title: [...rest, name].join(" > "), file, status, message });
  }
}

/** The lines that say what went wrong, then the places that led there. */
function explained(text: string): string {
  if (text === "") return text;
  const lines = text.split("\n");
  const errors = lines.filter((line) => line.startsWith("E ")).map((line) => line.slice(1).trim());
  const places = lines.filter((line) => /^(?!E )\S.*\.py:\d/.test(line));
  return detached(errors.length > 0 ? [...errors, ...places].join("\n") : text);
}
