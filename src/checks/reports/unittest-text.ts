import { detached, extended } from "./message.ts";
import type { ReportedTest } from "./report.ts";

/** `test_a (module.Class.test_a)`, or before Python 3.11 `test_a (module.Class)`. A docstring moves the dots down. */
const START = /(?<![\w.])([\w.]+) \(([\w.<>-]+)\)(?= \.\.\. |$)/g;
const DOCTEST = /^Doctest: (\S+)( \.\.\. |$)/;
const HEADING = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (?:(\S+) \(([^\s)]*)\))?/;
const FIXTURE = /^(setUp|tearDown)(Class|Module)$/;
const SKIPPED = /(skipped (['"]).*\2|expected failure)$/;
const FAILED = /(^| \.\.\. )(FAIL|ERROR)$/;
const RAN = /^Ran (\d+) tests? in [\d.]+s$/;
const VERDICT = /^(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$/;
const THICK_RULE = "=".repeat(70);
const THIN_RULE = "-".repeat(70);

interface Case extends Pick<ReportedTest, "status" | "message"> {
  name: string;
  /** The dotted name of its class, or of a fixture's module. Empty for a doctest. */
  owner: string;
}

interface Ending {
  ran: number;
  counts: string;
  failures: Case[];
}

/** Follows what `unittest -v` prints, among whatever the tests print themselves. */
export class UnittestText {
  #started: Case[] = [];
  #open: Case[] = [];
  #hasVerdict = false;
  #skips = 0;
  #failures: Case[] = [];
  #previous = "";
  #ran: number | undefined;
  #ending: Ending | undefined;

  line(line: string): void {
    const heading = this.#previous === THICK_RULE && HEADING.exec(line);
    const failure = this.#failures.at(-1);
    const ran = this.#previous === THIN_RULE && RAN.exec(line);
    const verdict = this.#ran !== undefined && VERDICT.exec(line);
    if (ran) this.#ran = Number(ran[1]);
    else if (verdict) {
      // A test may run a suite of its own, so only the last ending counts.
      this.#ending = { ran: this.#ran ?? 0, counts: verdict[1] ?? "", failures: this.#failures };
      this.#failures = [];
      this.#ran = undefined;
    } else if (heading) {
      if (!line.startsWith("UNEXPECTED"))
        this.#failures.push(entry(heading[1] ?? "", heading[2] ?? "", "failed"));
    } else if (!failure) this.#progress(line);
    else if (failure.message === undefined && DOCTEST.test(line))
      Object.assign(failure, entry(DOCTEST.exec(line)?.[1] ?? "", "", "failed"));
    else if (line !== THICK_RULE && line !== THIN_RULE) failure.message = extended(failure.message, line);
    this.#previous = line;
  }

  /** The test that began last, until its verdict is printed. */
  get running(): Case | undefined {
    return this.#hasVerdict || this.ended ? undefined : this.#started.findLast(isUsual);
  }

  get ended(): boolean {
    return this.#ending !== undefined;
  }

  /** The tests, and what failed between them. Undefined if they do not add up to the runner's own totals. */
  get outcome(): { tests: Case[]; fixtures: Case[] } | undefined {
    if (!this.#ending) return { tests: cutShort(this.#started.filter(isUsual)), fixtures: [] };
    const { ran, counts, failures } = this.#ending;
    const count = (name: string): number =>
      Number(new RegExp(`(?:^|, )${name}=(\\d+)`).exec(counts)?.[1] ?? 0);
    // Python 3.12.1 leaves skipped tests out of its total.
    const addsUp = (tests: Case[]): boolean =>
      tests.length === ran || tests.filter(({ status }) => status !== "skipped").length === ran;
    const tests = [this.#started.filter(isUsual), this.#started].find(addsUp);
    if (!tests || failures.length !== count("failures") + count("errors")) return undefined;
    if (this.#skips < count("skipped") + count("expected failures")) return undefined;

    // What the tests printed may look like a failure. The closing list has the real ones.
    for (const test of tests) if (test.status === "failed" && !test.message) test.status = "passed";
    const byName = new Map<string, Case[]>();
    for (const test of tests) byName.set(keyOf(test), [...(byName.get(keyOf(test)) ?? []), test]);
    for (const failure of failures.filter(({ name }) => !FIXTURE.test(name))) {
      const failed = byName.get(keyOf(failure));
      if (!failed) return undefined;
      for (const test of failed) {
        test.status = "failed";
        test.message = extended(test.message, failure.message ?? "");
      }
    }
    return { tests, fixtures: failures.filter(({ name }) => FIXTURE.test(name)) };
  }

  #progress(line: string): void {
    const doctest = DOCTEST.exec(line)?.[1];
    if (doctest) {
      // The line above named it too, in a form that may have passed for a test's.
      const above = this.#started.at(-1);
      if (above && this.#previous === `${above.name} (${above.owner})`) this.#started.pop();
      this.#start(entry(doctest, "", "passed"));
    } else if (line.includes(" (") && !line.startsWith("  ")) {
      // Before Python 3.11, a test whose subtest failed leaves its line open for the next.
      for (const [, name = "", owner = ""] of line.matchAll(START)) {
        if (FIXTURE.test(name)) this.#open = [];
        else if (owner.includes(".")) this.#start(entry(name, owner, "passed"));
      }
    }
    const skipped = SKIPPED.test(line);
    this.#hasVerdict ||= skipped || FAILED.test(line) || /(^| \.\.\. )ok$/.test(line);
    if (skipped) this.#skips++;
    for (const test of this.#open) {
      if (skipped) test.status = "skipped";
      else if (FAILED.test(line) && test.status === "passed") test.status = "failed";
      else if (line.endsWith("unexpected success"))
        Object.assign(test, { status: "failed", message: "It was expected to fail, and passed." });
    }
  }

  #start(test: Case): void {
    this.#started.push(test);
    this.#hasVerdict = false;
    if (isUsual(test)) this.#ending = undefined;
    // What may be only a printed line must not take the status of the test that printed it.
    this.#open = isUsual(test) ? [test] : [...this.#open.slice(0, 1).filter(isUsual), test];
  }
}

function entry(name: string, owner: string, status: Case["status"]): Case {
  const bare = owner.endsWith(`.${name}`) ? owner.slice(0, -name.length - 1) : owner;
  return { name: detached(name), owner: detached(bare), status };
}

function keyOf({ name, owner }: Case): string {
  return `${owner} ${name}`;
}

/** Tells a test from a printed line that has the same shape, unless the project names its tests in its own way. */
function isUsual({ name, owner }: Case): boolean {
  return (
    name.startsWith("test") || name === "runTest" || owner === "" || owner.startsWith("unittest.loader.")
  );
}

/** With no closing list to check against, the run must not look like a pass. */
function cutShort(tests: Case[]): Case[] {
  const last = tests.at(-1);
  if (last)
    Object.assign(last, { status: "failed", message: "The run ended during this test, or just after it." });
  return tests;
}
