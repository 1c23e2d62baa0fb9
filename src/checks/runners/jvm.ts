// What Maven and Gradle share: their layout, and one XML file of results for each test class.
import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { ReportBuilder } from "../reports/builder.ts";
import { readJunitXml } from "../reports/junit-xml.ts";
import type { Toolchain } from "./runner.ts";

export const JAVA: Toolchain = {
  program: "java",
  files: /^(pom\.xml|build\.gradle(\.kts)?)$/,
  asked: "-version",
};

interface ClassReports {
  runner: string;
  cwd: string;
  /** A glob for the files, and the way from one of them to its module. */
  pattern: string;
  toModule: string;
  /** When the command started, by the clock that stamps files. Older files are of an earlier run. */
  started: number;
}

export async function readClassReports(where: ClassReports, report: ReportBuilder): Promise<void> {
  const { glob } = await import("tinyglobby");
  const ignore = ["**/{node_modules,src}/**"];
  for (const path of (await glob(where.pattern, { cwd: where.cwd, absolute: true, ignore })).sort()) {
    const written = (await stat(path).catch(() => undefined))?.mtimeMs ?? 0;
    const isFresh = written > where.started && written <= Date.now() + 1000;
    if (isFresh && (await readClass(path, join(path, where.toModule), report)))
      report.runners.add(where.runner);
  }
}

export function sourceOfClass(className: string, module: string): string | undefined {
  const stem = className.replace(/\$.*/, "").replaceAll(".", "/");
  const candidates = [`java/${stem}.java`, `kotlin/${stem}.kt`, `groovy/${stem}.groovy`];
  return candidates.map((candidate) => join(module, "src/test", candidate)).find(existsSync);
}

function readClass(path: string, module: string, report: ReportBuilder): Promise<boolean> {
  const files = new Map<string, string | undefined>();
  return readJunitXml(path, ({ name, group, status, message }) => {
    if (!files.has(group)) files.set(group, sourceOfClass(group, module));
    const file = files.get(group);
    // A class that fails to set itself up is reported as a test with no name, or with one of these.
    if (["", group, "initializationError", "executionError", "classMethod"].includes(name)) {
      if (status === "failed") report.loadError(file ?? group, message);
    } else report.test({ title: `${group} > ${name}`, file, scope: module, status, message });
  });
}
