import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { TestStatus } from "../../report.ts";
import { claim, describe, type Recorder, titlePattern, watch } from "./channel.ts";

interface Vitest {
  config: Config;
  projects: { config: Config }[];
  reporters: AnyReporter[];
  state: { getFiles(): TestFile[] };
  /** Older versions have `server` for `vite`, and `runner` for `import`. */
  vite?: Server;
  server: Server;
  import?(id: string): Promise<{ default: ReporterClass }>;
  runner: { executeId(id: string): Promise<{ default: ReporterClass }> };
}

interface Config {
  root: string;
  bail: number;
  testNamePattern?: RegExp;
}

interface Server {
  config: { test?: { reporters?: string | AnyReporter | (string | AnyReporter | [string, object?])[] } };
}

interface AnyReporter {
  onInit?(vitest: Vitest): unknown;
}

type ReporterClass = new (options: object) => AnyReporter;

/** A test, or a suite if it has tasks. */
interface Task {
  name: string;
  mode: string;
  fails?: boolean;
  result?: { state: string; errors?: Failure[] };
  tasks?: Task[];
}

interface TestFile extends Task {
  filepath: string;
  projectName?: string;
}

type Failure = { diff?: string } | undefined;

const RUNS_NO_TESTS =
  /^(list|bench|init|complete)( |$)|(^| )(-v|--version|-h|--help|--clearCache|--listTags)( |$)/;
const STATUS: Record<string, TestStatus> = { pass: "passed", fail: "failed" };
const args = process.argv.slice(2);

export function probe(): void {
  if (RUNS_NO_TESTS.test(args.join(" "))) return;
  // Vitest loads reporters through Vite, so the file that it is given only fetches the class from here.
  Reflect.set(globalThis, Symbol.for("untildone.vitest"), Reporter);
  const ours = [`--reporter=${join(__dirname, "vitest-reporter.mjs")}`];
  if (watch.only?.file) ours.push(watch.only.file);
  // Another package of a monorepo does not have that file. Vitest refuses a flag that is given twice.
  if (watch.only && !/--pass-?with/i.test(args.join(" "))) ours.push("--passWithNoTests");
  const end = process.argv.indexOf("--");
  process.argv.splice(end === -1 ? process.argv.length : end, 0, ...ours);
}

class Reporter {
  #vitest?: Vitest;
  #record?: Recorder;

  async onInit(vitest: Vitest): Promise<void> {
    this.#vitest = vitest;
    this.#record = claim("vitest");
    for (const { config } of [vitest, ...vitest.projects]) {
      config.bail = 0;
      if (watch.only?.file) config.testNamePattern = new RegExp(titlePattern(watch.only.title));
    }
    if (!args.some((arg) => /^--reporters?(=|$)/.test(arg))) await restoreReporters(vitest);
  }

  /** Up to Vitest 3. */
  onFinished(): void {
    this.onTestRunEnd();
  }

  onTestRunEnd(): void {
    const record = this.#record;
    this.#record = undefined;
    if (record) for (const file of this.#vitest?.state.getFiles() ?? []) report(file, file, [], record);
  }
}

function report(suite: Task, file: TestFile, titles: string[], record: Recorder, inherited?: string): void {
  const { tasks = [] } = suite;
  const broken = suite.result?.errors?.length ? explain(suite.result.errors) : undefined;
  if (broken && (suite === file || tasks.length === 0)) record.loadError(file.filepath, broken);
  for (const task of tasks) {
    const path = [...titles, task.name];
    if (task.tasks) {
      report(task, file, path, record, broken ?? inherited);
      continue;
    }
    const { state = "", errors } = task.result ?? {};
    // Vitest calls the tests behind a failed hook skipped, and leaves those of a dead worker running.
    const prevented = task.mode !== "todo" && !STATUS[state] && (broken ?? inherited);
    const unfinished = state === "run" && "The test did not finish.";
    const status = prevented || unfinished ? "failed" : (STATUS[state] ?? "skipped");
    record.test({
      title: path.join(" > "),
      file: file.filepath,
      variant: file.projectName || undefined,
      status: task.fails && status === "passed" ? "skipped" : status,
      message: errors?.length ? explain(errors) : prevented || unfinished || undefined,
    });
  }
}

function explain(errors: Failure[]): string {
  return errors.map((error) => [describe(error), error?.diff].filter(Boolean).join("\n")).join("\n");
}

/** Our flag replaced the reporters of the project's configuration, or the default one. */
async function restoreReporters(vitest: Vitest): Promise<void> {
  const configured = [(vitest.vite ?? vitest.server).config.test?.reporters ?? []].flat();
  for (const entry of configured.length > 0 ? configured : ["default"]) {
    const [name, options = {}] = Array.isArray(entry) ? entry : [entry];
    const reporter = typeof name === "string" ? new (await reporterClass(name, vitest))(options) : name;
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

async function reporterClass(name: string, vitest: Vitest): Promise<ReporterClass> {
  const home = dirname(realpathSync(process.argv[1] ?? ""));
  const load = (file: string): Promise<{ ReportersMap?: Record<string, ReporterClass> }> =>
    import(pathToFileURL(join(home, "dist", file)).href);
  const builtIn = (await load("node.js")).ReportersMap ?? (await load("reporters.js")).ReportersMap;
  if (builtIn?.[name]) return builtIn[name];
  const local = resolve(vitest.config.root, name);
  const id = name === "html" ? "@vitest/ui/reporter" : existsSync(local) ? local : name;
  return (await (vitest.import ? vitest.import(id) : vitest.runner.executeId(id))).default;
}
