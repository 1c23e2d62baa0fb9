const { existsSync, realpathSync } = require("node:fs");
const { dirname, join, resolve } = require("node:path");
const { pathToFileURL } = require("node:url");
const { claim, describe, titlePattern, watch } = require("./channel.cjs");

const RUNS_NO_TESTS =
  /^(list|bench|init|complete)( |$)|(^| )(-v|--version|-h|--help|--clearCache|--listTags)( |$)/;
const STATUS = { pass: "passed", fail: "failed" };
const args = process.argv.slice(2);

function addReporter() {
  if (RUNS_NO_TESTS.test(args.join(" "))) return;
  // Vitest loads reporters through Vite, so the file that it is given only fetches the class from here.
  globalThis[Symbol.for("untildone.vitest")] = Reporter;
  const ours = [`--reporter=${join(__dirname, "vitest-reporter.mjs")}`];
  if (watch.only?.file) ours.push(watch.only.file);
  // Another package of a monorepo does not have that file. Vitest refuses a flag that is given twice.
  if (watch.only && !/--pass-?with/i.test(args.join(" "))) ours.push("--passWithNoTests");
  const end = process.argv.indexOf("--");
  process.argv.splice(end === -1 ? process.argv.length : end, 0, ...ours);
}

class Reporter {
  #vitest;
  #record;

  async onInit(vitest) {
    this.#vitest = vitest;
    this.#record = claim("vitest");
    for (const { config } of [vitest, ...vitest.projects]) {
      config.bail = 0;
      if (watch.only?.file) config.testNamePattern = new RegExp(titlePattern(watch.only.title));
    }
    if (!args.some((arg) => /^--reporters?(=|$)/.test(arg))) await restoreReporters(vitest);
  }

  /** Up to Vitest 3. */
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    const record = this.#record;
    this.#record = undefined;
    if (record) for (const file of this.#vitest.state.getFiles()) report(file, file, [], record);
  }
}

function report(suite, file, titles, record, inherited) {
  const broken = suite.result?.errors?.length ? explain(suite.result.errors) : undefined;
  if (broken && (suite === file || suite.tasks.length === 0)) record.loadError(file.filepath, broken);
  for (const task of suite.tasks) {
    const path = [...titles, task.name];
    if (task.tasks) {
      report(task, file, path, record, broken ?? inherited);
      continue;
    }
    const { state, errors } = task.result ?? {};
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

function explain(errors) {
  return errors.map((error) => [describe(error), error?.diff].filter(Boolean).join("\n")).join("\n");
}

/** Our flag replaced the reporters of the project's configuration, or the default one. */
async function restoreReporters(vitest) {
  const configured = [(vitest.vite ?? vitest.server).config.test?.reporters ?? []].flat();
  for (const entry of configured.length > 0 ? configured : ["default"]) {
    const [name, options = {}] = Array.isArray(entry) ? entry : [entry];
    const reporter = typeof name === "string" ? new (await reporterClass(name, vitest))(options) : name;
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

async function reporterClass(name, vitest) {
  const home = dirname(realpathSync(process.argv[1]));
  const load = (file) => import(pathToFileURL(join(home, "dist", file)).href);
  const builtIn = (await load("node.js")).ReportersMap ?? (await load("reporters.js")).ReportersMap;
  if (builtIn[name]) return builtIn[name];
  const local = resolve(vitest.config.root, name);
  const id = name === "html" ? "@vitest/ui/reporter" : existsSync(local) ? local : name;
  return (await (vitest.import ? vitest.import(id) : vitest.runner.executeId(id))).default;
}

module.exports = { addReporter };
