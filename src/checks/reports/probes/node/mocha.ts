import { inspect } from "node:util";
import type { ReportedTest, TestStatus } from "../../report.ts";
import { claim, describe, type Recorder, selection } from "./channel.ts";

interface Mocha {
  options: { bail?: boolean };
  suite: Suite;
  grep(pattern: RegExp): unknown;
  loadFilesAsync(...args: unknown[]): Promise<unknown>;
  run(...args: unknown[]): Runner;
}

interface Suite {
  suites: Suite[];
  bail(bail: boolean): unknown;
  on(event: "pre-require", listener: (context: unknown, file: string) => void): unknown;
  eachTest?(visit: (test: Runnable) => void): unknown;
}

/** A test or a hook. In parallel mode it is a copy, with fewer methods. */
interface Runnable {
  id?: string;
  type: string;
  title: string;
  file?: string | null;
  state?: string;
  parent?: Suite;
  titlePath(): string[];
  isPending(): boolean;
  retriedTest?(): Runnable | undefined;
}

interface Runner {
  on(event: "test" | "pass" | "pending", listener: (test: Runnable) => void): unknown;
  on(event: "fail", listener: (failed: Runnable, error?: Failure) => void): unknown;
  once(event: "end", listener: () => void): unknown;
}

interface Failure {
  showDiff?: boolean;
  code?: string;
  expected?: unknown;
  actual?: unknown;
}

export function probe(Mocha: { prototype: Mocha }): { prototype: Mocha } {
  const { loadFilesAsync, run } = Mocha.prototype;
  let outermost: Mocha | undefined;
  let claimed: Recorder | undefined;

  /** Not before now, because the `mocha` command may only be there to start another Node with flags. */
  function recorderOf(mocha: Mocha): Recorder | undefined {
    if (outermost) return mocha === outermost ? claimed : undefined;
    outermost = mocha;
    claimed = claim("mocha");
    if (claimed) adjust(mocha);
    return claimed;
  }

  Mocha.prototype.loadFilesAsync = async function (...args) {
    const record = recorderOf(this);
    if (!record) return loadFilesAsync.apply(this, args);
    let loading = ".";
    this.suite.on("pre-require", (_context, file) => {
      loading = file;
    });
    const onExit = (): void =>
      record.loadError(loading, "process.exit() was called while the file was loading.");
    process.once("exit", onExit);
    try {
      return await loadFilesAsync.apply(this, args);
    } catch (error) {
      record.loadError(loading, describe(error));
      throw error;
    } finally {
      process.off("exit", onExit);
    }
  };

  Mocha.prototype.run = function (...args) {
    const record = recorderOf(this);
    if (record) neverBail(this.suite);
    const runner = run.apply(this, args);
    if (record) follow(runner, record);
    return runner;
  };
  return Mocha;
}

function adjust(mocha: Mocha): void {
  mocha.options.bail = false;
  const only = selection();
  if (only) mocha.grep(new RegExp(only.pattern));
}

function neverBail(suite: Suite): void {
  suite.bail(false);
  suite.suites.forEach(neverBail);
}

function follow(runner: Runner, record: Recorder): void {
  // A test can fail after it has passed, by calling `done` twice, so no result is final until the end.
  const outcomes = new Map<string | Runnable, ReportedTest>();
  const keyOf = (test: Runnable): string | Runnable => test.retriedTest?.()?.id ?? test.id ?? test;
  const note = (test: Runnable, status: TestStatus, message?: string): void => {
    if (outcomes.get(keyOf(test))?.status === "failed") return;
    const outcome = { ...nameOf(test), status, message };
    outcomes.set(keyOf(test), outcome);
    record.end(outcome);
  };
  runner.on("test", (test) => record.begin(nameOf(test)));
  runner.on("pass", (test) => note(test, "passed"));
  runner.on("pending", (test) => note(test, "skipped"));
  runner.on("fail", (failed, error) => {
    if (failed.type === "test") return note(failed, "failed", explain(error));
    const message = `${failed.title}: ${explain(error)}`;
    const prevented: Runnable[] = [];
    failed.parent?.eachTest?.((test) => test.state || test.isPending() || prevented.push(test));
    if (prevented.length === 0) record.loadError(failed.file ?? ".", message);
    for (const test of prevented) note(test, "failed", message);
  });
  const flush = (): void => {
    for (const outcome of outcomes.values()) record.test(outcome);
    outcomes.clear();
  };
  process.on("exit", flush);
  runner.once("end", flush);
}

function nameOf(test: Runnable): Pick<ReportedTest, "title" | "file"> {
  return { title: test.titlePath().join(" > "), file: test.file ?? undefined };
}

function explain(error: Failure | undefined): string {
  const hidesValues = error?.showDiff && error.code !== "ERR_ASSERTION";
  const values = hidesValues
    ? `\nexpected: ${inspect(error.expected)}\nactual: ${inspect(error.actual)}`
    : "";
  return describe(error) + values;
}
