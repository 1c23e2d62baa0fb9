import { existsSync, renameSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Findings } from "../findings.ts";
import type { Format } from "../format.ts";
import { filesLeft } from "../lines.ts";
import { detached, extended } from "../message.ts";
import { readJunitXml, type TestCase } from "./junit-xml.ts";
import { PythonModules } from "./python-modules.ts";

/** pytest expands the variable, which is set only inside a test: a run that a test starts writes elsewhere. */
export const SHARED_XML = "$PYTEST_CURRENT_TEST.xml";
export const RUNS_NO_TESTS = /\s--(co|collect-only|fixtures|markers)(\s|$)/;
export const PYTEST_ENDING = /^(=+ )?(\d+ [a-z ]+(, \d+ [a-z ]+)*|no tests ran) in [\d.]+ ?s/;

const CONFIGURATION = ["pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];
/** The option's lines: the first, and those that are indented under it. */
const ADDOPTS = /^addopts\b.*(\n[ \t].*)*/m;
const NAMES_XML = /--junit-?xml[=\s"',]+([^\s"',;&|]+)/;
const BEGINNING = /^=+ test session starts =+$/;
const WROTE_XML = /^-+ generated xml file: (.+?) -+$/;
const BROKEN_CONFTEST = /^\w+ while loading conftest '(.+)'\.$/;

/** The JUnit XML that pytest was asked for, or that the project has it write anyway. */
export const pytest: Format = async ({ command, cwd, results }) => {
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
    async read(findings) {
      // Unless it was announced, it may have been started by a test of another runner.
      if (announced || findings.runners.size === 0) setAside();
      const runs = await shimmedRuns(results);
      if (runs.size + unshimmed.size === 0 && !announced && !unfinished && !conftest) return;
      const root = await realpath(cwd);
      const configured = await configuredXml(command, cwd);
      const named = [configured, NAMES_XML.exec(command)?.[1]].flatMap((path) =>
        path ? resolve(root, path) : [],
      );
      if (runs.size > 0 || conftest || (unfinished && !RUNS_NO_TESTS.test(command)))
        findings.runners.add("pytest");
      if (conftest) findings.loadError(conftest.file, conftest.message);
      // Beside a run that we know of, the output may be quoting one that a test started.
      if (runs.size + unshimmed.size === 0) named.push(...mentioned);
      for (const path of [...unshimmed, ...named]) if (!runs.has(path)) runs.set(path, root);
      for (const [path, folder] of runs) {
        const written = (await stat(path).catch(() => undefined))?.mtimeMs ?? 0;
        if (written > started) await readRun(path, new PythonModules(root, folder), findings);
      }
    },
  };
};

/** The XML file that pytest's own settings name, which ours must not displace. Empty if they forbid any. */
export async function configuredXml(command: string, cwd: string): Promise<string | undefined> {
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

async function readRun(path: string, modules: PythonModules, findings: Findings): Promise<void> {
  // A test that fails and then breaks its teardown is there twice.
  const cases = new Map<string, TestCase>();
  const isReport = await readJunitXml(path, (testCase) => {
    const key = `${testCase.className} ${testCase.name}`;
    if (testCase.name === "" || cases.get(key)?.status === "failed") return;
    cases.set(key, Object.assign(testCase, { message: explained(testCase.message) }));
  });
  if (isReport) findings.runners.add("pytest");
  for (const { name, className, status, message } of cases.values()) {
    // A case with no class is a whole file that was skipped or did not load, or pytest's own crash.
    if (className === "" || className === "pytest") {
      if (status === "failed") findings.loadError((await modules.locate(name)).file ?? name, message);
      continue;
    }
    const { file, rest } = await modules.locate(className);
    findings.test({ title: [...rest, name].join(" > "), file, status, message });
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
