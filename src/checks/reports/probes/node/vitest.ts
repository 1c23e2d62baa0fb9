import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { ReportedTest, TestStatus } from "../../report.ts";
import { claim, describe, type Recorder, recorder, selection } from "./channel.ts";

interface Vitest {
  config: Config;
  projects: Project[];
  reporters: AnyReporter[];
  state: { getFiles(): TestFile[] };
  /** Older versions have `server` for `vite`, and `runner` for `import`. */
  vite?: Server;
  server: Server;
  import?(id: string): Promise<{ default: ReporterClass }>;
  runner: { executeId(id: string): Promise<{ default: ReporterClass }> };
}

interface Project {
  config: Config;
  vite?: Server;
  server?: Server;
}

interface Config {
  root: string;
  pool: string;
  browser?: { enabled?: boolean };
  setupFiles: string[];
  bail: number;
  testNamePattern?: RegExp;
}

interface Server {
  config: ViteConfig;
}

interface ViteConfig {
  configFile?: string;
  mode: string;
  server: { fs: { allow: string[] } };
  test?: { reporters?: string | AnyReporter | (string | AnyReporter | [string, object?])[] };
}

/** What vitest/node exports, in some version. */
interface Api {
  ReportersMap?: Record<string, ReporterClass>;
  resolveConfig(options: object): Promise<ViteConfig>;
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
  suite?: Task;
  file?: TestFile;
}

interface TestFile extends Task {
  filepath: string;
  projectName?: string;
}

type Failure = { diff?: string } | undefined;

const RUNS_NO_TESTS =
  /^(list|bench|init|complete)( |$)|(^| )(-v|--version|-h|--help|--clearCache|--listTags)( |$)/;
const STATUS: Record<string, TestStatus> = { pass: "passed", fail: "failed" };
const REPORTER = join(__dirname, "vitest-reporter.mjs");
const only = selection();
const args = process.argv.slice(2);

export function probe(): void {
  if (RUNS_NO_TESTS.test(args.join(" "))) return;
  // Vitest loads reporters through Vite, so the file that it is given only fetches the class from here.
  Reflect.set(globalThis, Symbol.for("untildone.vitest"), Reporter);
  const ours = [`--reporter=${REPORTER}`];
  if (only) ours.push(...only.files);
  // Another package of a monorepo does not have that file. Vitest refuses a flag that is given twice.
  if (only && !/--pass-?with/i.test(args.join(" "))) ours.push("--passWithNoTests");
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
      if (only) config.testNamePattern = new RegExp(only.pattern);
    }
    vitest.projects.forEach(addSetupFile);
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

/** Only where the tests run in plain Node, and so can write a file. */
function addSetupFile(project: Project): void {
  const { config } = project;
  if (config.browser?.enabled || !["forks", "threads"].includes(config.pool)) return;
  (project.vite ?? project.server)?.config.server.fs.allow.push(__dirname);
  config.setupFiles = [join(__dirname, "vitest-setup.mjs"), ...config.setupFiles];
}

let inWorker: Recorder | undefined;

/** Runs before each file. A test in an endless loop keeps its worker from telling any reporter that it began. */
export function followWorker(state: { current?: Task | undefined } | undefined): void {
  if (!state) return;
  inWorker ??= recorder("vitest");
  const record = inWorker;
  let current: Task | undefined;
  let loading = state.current;
  const onTask = (task: Task | undefined): void => {
    if (loading) record.end(nameOf(loading));
    if (current && !current.tasks) {
      const { state = "", errors } = current.result ?? {};
      const status = current.fails && state === "pass" ? "skipped" : STATUS[state];
      record.end({ ...nameOf(current), status, message: errors && explain(errors) });
    }
    if (task && !task.tasks) record.begin(nameOf(task));
    [current, loading] = [task, undefined];
  };
  if (loading) record.begin(nameOf(loading));
  current = loading;
  Object.defineProperty(state, "current", {
    configurable: true,
    enumerable: true,
    get: () => current,
    set: onTask,
  });
}

function nameOf(task: Task): Partial<ReportedTest> {
  const titles: string[] = [];
  for (let each: Task | undefined = task; each && !("filepath" in each); each = each.suite)
    titles.unshift(each.name);
  const { filepath, projectName } = task.file ?? (task as TestFile);
  return { title: titles.join(" > ") || undefined, file: filepath, variant: projectName || undefined };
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
  const { config } = vitest.vite ?? vitest.server;
  const reportersOf = ({ test }: ViteConfig) => [test?.reporters ?? []].flat();
  // Since Vitest 5 the flag has replaced them there too, so the configuration is read once more without it.
  const isReplaced = reportersOf(config).flat().includes(REPORTER);
  const again = { root: vitest.config.root, config: config.configFile ?? false, mode: config.mode };
  const configured = reportersOf(isReplaced ? await (await load("node.js")).resolveConfig(again) : config);
  for (const entry of configured.length > 0 ? configured : ["default"]) {
    const [name, options = {}] = Array.isArray(entry) ? entry : [entry];
    const reporter = typeof name === "string" ? new (await reporterClass(name, vitest))(options) : name;
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

function load(file: string): Promise<Api> {
  return import(pathToFileURL(join(dirname(realpathSync(process.argv[1] ?? "")), "dist", file)).href);
}

async function reporterClass(name: string, vitest: Vitest): Promise<ReporterClass> {
  const builtIn = (await load("node.js")).ReportersMap ?? (await load("reporters.js")).ReportersMap;
  if (builtIn?.[name]) return builtIn[name];
  const local = resolve(vitest.config.root, name);
  const id = name === "html" ? "@vitest/ui/reporter" : existsSync(local) ? local : name;
  return (await (vitest.import ? vitest.import(id) : vitest.runner.executeId(id))).default;
}
