import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { ReportBuilder } from "../reports/builder.ts";
import { readJunitXml } from "../reports/junit-xml.ts";
import { extended } from "../reports/message.ts";
import type { WatchedCheck } from "../reports/reader.ts";
import type { ReportedTest } from "../reports/report.ts";
import type { Runner, Watcher } from "./runner.ts";
import { RESULTS_FILE, runsOf, selecting, withFlags } from "./shims.ts";

const FILE = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/;
const VERDICT = /^(?:\((pass|fail|skip|todo)\)|([✓✗»✎])) (.+?)(?: \[[\d.]+m?s\])?$/;
const STATUS: Record<string, ReportedTest["status"]> = {
  pass: "passed",
  "✓": "passed",
  fail: "failed",
  "✗": "failed",
};
const UNHANDLED = "# Unhandled error between tests";
const RULE = /^-{10,}$/;
const ENDING = /^( *\d+ pass|\d+ tests? (skipped|todo|failed):)$/;
const DECLARED = /\b(?:test|it)\(\s*(["'`])(.+?)\1/g;

export const bun: Runner = {
  name: "bun test",
  language: "JavaScript",
  toolchain: { program: "bun", files: /^bun\.lockb?$/ },
  detect: { tests: (project) => project.has("bun.lock", "bun.lockb", "bunfig.toml") && "bun test" },
  configuration: [{ keys: { "bunfig.toml": ["test", "preload"] } }],
  cannotStart: [/^error: Script not found .*/m],
  watch,
};

/** Bun's XML has the statuses. Only its standard error has the messages, and the files that did not load. */
function watch({ results, only }: WatchedCheck): Watcher {
  const names = only?.map(({ title }) => title.replaceAll(" > ", " "));
  const shim = withFlags("bun", {
    when: ['" test "*'],
    unless: ["--reporter-outfile", "--watch"],
    drop: ["--bail=*"],
    add: [
      "--reporter=junit",
      `--reporter-outfile=${RESULTS_FILE}`,
      ...selecting("--test-name-pattern", names),
    ],
  });
  const output = new BunOutput();
  return {
    shims: { bun: shim },
    onErrorLine: (line) => output.write(line),
    async read(report) {
      const runs = await runsOf(results, "bun");
      const last = runs.at(-1);
      if (!last) return;
      if (report.stage !== "exited") await addProgress(output, last.folder, report);
      else for (const run of runs) await readRun(run, output, report);
      for (const [file, message] of output.broken) report.loadError(resolve(last.folder, file), message);
      if (output.broken.size > 0) report.runners.add("bun test");
    },
  };
}

async function readRun(
  run: { folder: string; file: string },
  output: BunOutput,
  report: ReportBuilder,
): Promise<void> {
  const messages = new Map(output.tests.map(({ file, title, message }) => [`${file} ${title}`, message]));
  const isReport = await readJunitXml(
    run.file,
    ({ name, suites: [outermost = "", ...groups], file = outermost, status }) => {
      const title = [...groups, name].join(" > ");
      report.test({
        title,
        file: resolve(run.folder, file),
        status,
        message: messages.get(`${file} ${title}`),
      });
    },
  );
  if (isReport) report.runners.add("bun test");
}

/** Bun names a test only when it ends, and its own timeout cannot end a loop. */
async function addProgress({ tests, file }: BunOutput, folder: string, report: ReportBuilder): Promise<void> {
  report.runners.add("bun test");
  for (const test of tests) report.test({ ...test, file: test.file && resolve(folder, test.file) });
  if (file === undefined) return;
  if (report.stage === "running") return void report.running.set(`${file}, after ${tests.length} tests`, 0);
  const path = resolve(folder, file);
  const ended = new Set(
    tests.filter((test) => test.file === file).map(({ title }) => title.split(" > ").at(-1)),
  );
  const source = await readFile(path, "utf8").catch(() => "");
  const next = [...source.matchAll(DECLARED)].map(([, , title]) => title).find((title) => !ended.has(title));
  report.unfinishedFile(path, next && `The first of its tests with no result is "${next}".`);
}

class BunOutput {
  readonly tests: ReportedTest[] = [];
  readonly broken = new Map<string, string>();
  /** The file whose tests are running. */
  file: string | undefined;
  /** What was printed since the last verdict. */
  #text: string | undefined;
  #rulesLeft = 0;

  write(line: string): void {
    const [, word, mark, title] = VERDICT.exec(line) ?? [];
    const begun = FILE.exec(line)?.[1];
    if (begun || ENDING.test(line)) [this.file, this.#text] = [begun, undefined];
    else if (this.file === undefined) return;
    else if (title) {
      const status = STATUS[word ?? mark ?? ""] ?? "skipped";
      this.tests.push({
        title,
        file: this.file,
        status,
        message: status === "failed" ? this.#text : undefined,
      });
      this.#text = undefined;
    } else if (line === UNHANDLED) [this.#rulesLeft, this.#text] = [2, undefined];
    else if (this.#rulesLeft === 0 || !RULE.test(line)) this.#text = extended(this.#text, line);
    else if (--this.#rulesLeft === 0) {
      this.broken.set(this.file, this.#text ?? "");
      this.#text = undefined;
    }
  }
}
