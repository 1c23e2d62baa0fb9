import { detached, extended } from "./message.ts";
import type { TestResult } from "./report.ts";

const START = /^running \d+ tests?$/;
const VERDICT = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (.*)$/;
const ENDING = /(ok|FAILED)(?: <[\d.]+s>)?$/;
const SLOW = /^test (.+) has been running for over (\d+) seconds$/;
const OUTPUT_OF = /^---- (.+) stdout ----$/;
const SUMMARY = /^test result: (ok|FAILED)\. \d+ passed; \d+ failed; /;

/** Its status is missing while the test has not ended. */
type Verdict = Partial<Pick<TestResult, "status" | "message">>;

/**
 * What one Rust test program prints. With --nocapture, or from a child process, a test's own output is mixed in, so
 * a failure once seen stands, and the closing list of failures has the last word.
 */
export class Libtest {
  readonly tests = new Map<string, Verdict>();
  /** With several threads a test is named only when it ends, or once it has run for this many seconds. */
  readonly slow = new Map<string, number>();
  /** It said how many tests it would run, and never summed them up. */
  cutShort = false;
  /** What it printed besides verdicts. */
  noise: string | undefined;
  #part: "verdicts" | "outputs" | "list" = "verdicts";
  #current: Verdict | undefined;

  write(line: string): void {
    if (this.#part === "verdicts" && START.test(line)) this.cutShort = true;
    else if (line === "failures:" || line === "successes:") {
      this.#current = undefined;
      this.#part = line === "failures:" ? "list" : "outputs";
    } else if (this.#part !== "outputs" && SUMMARY.test(line)) this.#end();
    else if (this.#part !== "verdicts") this.#afterVerdicts(line);
    else if (this.cutShort) this.#verdict(line);
  }

  #verdict(line: string): void {
    const [, name, rest] = VERDICT.exec(line) ?? [];
    const [, slow, seconds] = SLOW.exec(line) ?? [];
    if (slow) {
      this.slow.set(slow, Number(seconds));
      if (!this.tests.has(slow)) this.tests.set(slow, {});
    } else if (name !== undefined) {
      this.#current = this.tests.get(name) ?? {};
      this.tests.set(detached(name), this.#current);
    } else if (line) this.noise = extended(this.noise, line);
    const test = this.#current;
    if (!test || test.status === "failed" || (name === undefined && test.status)) return;
    const ending = name === undefined ? /^(ok|FAILED)$/.exec(line)?.[1] : ENDING.exec(rest ?? "")?.[1];
    if (rest?.startsWith("ignored")) test.status = "skipped";
    else if (ending) test.status = ending === "ok" ? "passed" : "failed";
  }

  #afterVerdicts(line: string): void {
    const owner = this.tests.get(OUTPUT_OF.exec(line)?.[1] ?? "");
    if (owner) {
      this.#current = owner;
      this.#part = "outputs";
    } else if (this.#part === "list") {
      const failed = this.tests.get(line.trim());
      if (failed) failed.status = "failed";
    } else if (!this.#current && SUMMARY.test(line)) this.#end();
    else if (this.#current && !line.startsWith("note: run with `RUST_BACKTRACE")) {
      this.#current.message = extended(this.#current.message, line);
    }
  }

  #end(): void {
    // Those whose "ok" was lost among their own output: the list would have named them had they failed.
    for (const test of this.tests.values()) test.status ??= "passed";
    this.cutShort = false;
    this.#part = "verdicts";
    this.#current = undefined;
  }
}
