import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { Findings } from "../findings.ts";
import type { Format } from "../format.ts";
import { extended } from "../message.ts";
import { readJunitXml } from "./junit-xml.ts";

const REPORTS = "**/{surefire,failsafe}-reports/TEST-*.xml";
const PLUGIN = /^\[INFO\] --- (maven-)?(surefire|failsafe)/;
const COMPILE_ERROR = /^\[ERROR\] (\/.+\.(?:java|kt)):\[\d+,\d+\] (.*)/;
const TEST_PHASES = /\bmvn[wd]?\s.*\b(test|package|verify|install)\b/;
const NO_TESTS_WANTED = /-D(skipTests|maven\.test\.skip)(=true)?(\s|$)/;
const MAX_BROKEN_FILES = 1000;

/** The XML that Maven's test plugins leave in each module. */
export const surefire: Format = async ({ command, cwd, results }) => {
  // By the clock that stamps files, which is not quite the one that Date reads.
  const started = (await stat(results)).ctimeMs;
  const broken = new Map<string, string>();
  let announced = false;
  let skipped = NO_TESTS_WANTED.test(command);
  return {
    onLine(line) {
      announced ||= PLUGIN.test(line);
      skipped ||= line === "[INFO] Tests are skipped.";
      const [, file, error = ""] = COMPILE_ERROR.exec(line) ?? [];
      if (!file || broken.size >= MAX_BROKEN_FILES || broken.get(file)?.includes(error)) return;
      broken.set(file, extended(broken.get(file), line));
    },
    async read(findings) {
      const wanted = announced || TEST_PHASES.test(command) || existsSync(join(results, "ran.maven"));
      if (!wanted) return;
      const { glob } = await import("tinyglobby");
      const paths = await glob(REPORTS, { cwd, absolute: true, ignore: ["**/{node_modules,src}/**"] });
      for (const path of paths.sort()) {
        const written = (await stat(path).catch(() => undefined))?.mtimeMs ?? 0;
        if (written > started && written <= Date.now() + 1000) await readClass(path, findings);
      }
      if (skipped) return;
      if (announced || (broken.size > 0 && TEST_PHASES.test(command))) findings.runners.add("surefire");
      for (const [file, message] of broken) findings.loadError(file, message);
    },
  };
};

async function readClass(path: string, findings: Findings): Promise<void> {
  const module = join(path, "../../..");
  const files = new Map<string, string | undefined>();
  const isReport = await readJunitXml(path, ({ name, group, status, message }) => {
    if (!files.has(group)) files.set(group, sourceOf(group, module));
    const file = files.get(group);
    // A class that fails to set itself up is reported as a test with no name, or with the class's.
    if (name === "" || name === group || name === "initializationError") {
      if (status === "failed") findings.loadError(file ?? group, message);
    } else findings.test({ title: `${group} > ${name}`, file, scope: module, status, message });
  });
  if (isReport) findings.runners.add("surefire");
}

function sourceOf(className: string, module: string): string | undefined {
  const stem = className.replace(/\$.*/, "").replaceAll(".", "/");
  const candidates = [`src/test/java/${stem}.java`, `src/test/kotlin/${stem}.kt`];
  return candidates.map((candidate) => join(module, candidate)).find(existsSync);
}
