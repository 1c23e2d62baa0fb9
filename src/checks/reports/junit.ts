import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { ReportBuilder } from "./builder.ts";
import { readJunitXml, type TestCase } from "./junit-xml.ts";
import type { Reader } from "./reader.ts";

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rb|php|go|rs|c|cc|cpp|sh|bats)$/;
/** How pytest, jest-junit and gotestsum dress up a file that did not load as a test. */
const LOAD_FAILURE = /^collection failure|Test suite failed to run|\[(build|setup) failed\]/;

/** The JUnit XML that a check names. A file that this run did not write is left unread. */
export async function junit(pattern: string, cwd: string): Promise<Reader> {
  const before = await versions(pattern, cwd);
  return {
    async read(report) {
      if (report.stage === "running") return;
      for (const [path, version] of await versions(pattern, cwd)) {
        if (before.get(path) === version) continue;
        if (await readJunitXml(path, (testCase) => add(testCase, report))) report.runners.add("junit");
      }
    },
  };
}

function add({ name, group, file: given, line, status, message }: TestCase, report: ReportBuilder): void {
  const file = given ?? (SOURCE_FILE.test(group) && group.includes("/") ? group : undefined);
  const isFile = SOURCE_FILE.test(name) && !/\s/.test(name) && (group === "" || group === name);
  if (status === "failed" && (isFile || LOAD_FAILURE.test(message))) report.loadError(file ?? name, message);
  else if (!isFile) {
    const title = group && group !== file && group !== name ? `${group} > ${name}` : name;
    report.test({ title, file, status, message, place: file && line && `${file}:${line}` });
  }
}

/** The matching files in a fixed order, each with a mark that changes whenever it is written. */
async function versions(pattern: string, cwd: string): Promise<Map<string, string>> {
  const { glob } = await import("tinyglobby");
  const literal = resolve(cwd, pattern);
  const isFolder = (await stat(literal).catch(() => undefined))?.isDirectory();
  const options = {
    cwd,
    absolute: true,
    dot: true,
    expandDirectories: false,
    ignore: ["**/{node_modules,.git}/**"],
  };
  const matches = await (isFolder ? glob("**/*.xml", { ...options, cwd: literal }) : glob(pattern, options));
  const found = new Map<string, string>();
  for (const path of [literal, ...matches.sort()]) {
    const stats = await stat(path, { bigint: true }).catch(() => undefined);
    if (stats?.isFile()) found.set(path, `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}`);
  }
  return found;
}
