import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import type { Findings } from "../findings.ts";
import type { Format } from "../format.ts";
import { filesLeft, readLines } from "../lines.ts";
import { PYTEST_ENDING } from "./pytest.ts";
import { type Located, PythonModules } from "./python-modules.ts";
import { UnittestText } from "./unittest-text.ts";

/** The standard error of unittest and of Django's runner, as the shim kept it. */
export const unittest: Format = ({ cwd, results }) => {
  // Django can be given a runner that reports on standard output. Its silence is then no early exit.
  let endedElsewhere = false;
  return {
    onLine(line) {
      endedElsewhere ||= /^Ran \d+ tests? in /.test(line) || PYTEST_ENDING.test(line);
    },
    async read(findings) {
      for (const path of await filesLeft(results, ".unittest")) await readRun(path, cwd, findings, false);
      for (const path of await filesLeft(results, ".django"))
        await readRun(path, cwd, findings, endedElsewhere);
    },
  };
};

async function readRun(path: string, cwd: string, findings: Findings, maybeSilent: boolean): Promise<void> {
  const header: string[] = [];
  const text = new UnittestText();
  await readLines(path, (line) => (header.length < 2 ? header.push(line) : text.line(line)));
  const { outcome, ended } = text;
  if (!outcome || (maybeSilent && !ended && outcome.tests.length === 0)) return;

  const [given = cwd, script] = header;
  const folder = await realpath(given).catch(() => given);
  const modules = new PythonModules(await realpath(cwd), folder);
  const locate = async (name: string): Promise<Located> => {
    const [module, ...rest] = name.split(".");
    return script && module === "__main__" ? { file: resolve(folder, script), rest } : modules.locate(name);
  };
  findings.runners.add("unittest");
  for (const { name, owner, status, message } of outcome.tests) {
    const { file, rest } = await locate(owner === "" || owner.startsWith("unittest.loader.") ? name : owner);
    if (!owner.startsWith("unittest.loader.")) {
      findings.test({
        title: owner ? [...rest, name].join(" > ") : `${name} (doctest)`,
        file,
        status,
        message,
      });
    } else if (status === "failed") findings.loadError(file ?? name, message ?? "");
  }
  for (const { name, owner, message = "" } of outcome.fixtures)
    findings.loadError((await locate(owner)).file ?? owner, `${name} (${owner})\n${message}`);
}
