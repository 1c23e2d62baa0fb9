import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import type { ReportBuilder } from "../reports/builder.ts";
import { filesLeft, readLines } from "../reports/lines.ts";
import { type Located, PythonModules } from "../reports/python-modules.ts";
import type { Reader, WatchedCheck } from "../reports/reader.ts";
import { UnittestText } from "../reports/unittest-text.ts";
import { PYTEST_ENDING } from "./pytest.ts";
import { configuresPytest, pythonOf } from "./python.ts";
import type { Runner } from "./runner.ts";

/** unittest, and Django's runner, which is built on it. pytest's shim serves them too. */
export const unittest: Runner = {
  name: "unittest",
  language: "Python",
  detect: {
    tests: (project) =>
      project.has("manage.py") && !configuresPytest(project) && `${pythonOf(project)} manage.py test`,
  },
  manifests: /^manage\.py$/,
  testFiles: /^tests?\.py$|_tests\.py$/,
  watch: errorOutput,
};

/** The standard error of unittest and of Django's runner, as the shim kept it. */
function errorOutput({ cwd, results }: WatchedCheck): Reader {
  // Django can be given a runner that reports on standard output. Its silence is then no early exit.
  let endedElsewhere = false;
  return {
    onLine(line) {
      endedElsewhere ||= /^Ran \d+ tests? in /.test(line) || PYTEST_ENDING.test(line);
    },
    async read(report) {
      for (const path of await filesLeft(results, ".unittest")) await readRun(path, cwd, report, false);
      for (const path of await filesLeft(results, ".django"))
        await readRun(path, cwd, report, endedElsewhere);
    },
  };
}

async function readRun(
  path: string,
  cwd: string,
  report: ReportBuilder,
  maybeSilent: boolean,
): Promise<void> {
  const header: string[] = [];
  const text = new UnittestText();
  await readLines(path, (line) => (header.length < 2 ? header.push(line) : text.line(line)));
  const { outcome, ended, running } = text;
  if (!outcome || (maybeSilent && !ended && outcome.tests.length === 0)) return;

  const [given = cwd, script] = header;
  const folder = await realpath(given).catch(() => given);
  const modules = new PythonModules(await realpath(cwd), folder);
  const locate = async (name: string): Promise<Located> => {
    const [module, ...rest] = name.split(".");
    return script && module === "__main__" ? { file: resolve(folder, script), rest } : modules.locate(name);
  };
  report.runners.add("unittest");
  for (const test of outcome.tests) {
    const { name, owner, status, message } = test;
    const { file, rest } = await locate(owner === "" || owner.startsWith("unittest.loader.") ? name : owner);
    if (!owner.startsWith("unittest.loader.")) {
      const title = owner ? [...rest, name].join(" > ") : `${name} (doctest)`;
      if (test === running && report.stage !== "exited") report.unfinished({ title, file });
      else report.test({ title, file, status, message });
    } else if (status === "failed") report.loadError(file ?? name, message ?? "");
  }
  for (const { name, owner, message = "" } of outcome.fixtures)
    report.loadError((await locate(owner)).file ?? owner, `${name} (${owner})\n${message}`);
}
