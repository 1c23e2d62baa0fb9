import { realpathSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { placesIn, tidy } from "./message.ts";
import type { ReportedTest, TestReport, TestResult } from "./report.ts";

/** After this much failure text, further messages are kept short. */
const MESSAGE_ALLOWANCE = 4_000_000;
const SHORT_MESSAGE = 160;
const MAX_LOAD_ERRORS = 1000;
const NOT_THE_PROJECT = /^\.\.\/|(^|\/)(node_modules|site-packages)\//;

const UNFINISHED = "It was still running when the check was stopped.";

/** Whether the command is still running, was stopped by us, or exited by itself. */
export type Stage = "running" | "stopped" | "exited";

/** Gathers what the readers read into one report, and is the one place that makes ids. */
export class ReportBuilder {
  readonly runners = new Set<string>();
  readonly tests: TestResult[] = [];
  /** What has begun and not ended, and for how many seconds it is known to have run already. */
  readonly running = new Map<string, number>();
  readonly #loadErrors = new Map<string, string>();
  readonly #uses = new Map<string, number>();
  readonly #paths = new Map<string, string>();
  readonly #roots: string[];
  #allowance = MESSAGE_ALLOWANCE;

  constructor(
    cwd: string,
    readonly stage: Stage = "exited",
  ) {
    this.#roots = [...new Set([realpathSync(cwd), resolve(cwd)])];
  }

  /** Gives the test's id. */
  test(reported: ReportedTest): string {
    const title = this.#withoutRoot(reported.title);
    const file = reported.file && this.#relative(reported.file);
    const scope = reported.scope ? this.#relative(reported.scope) : file;
    const name = `${reported.variant ? `[${reported.variant}] ` : ""}${scope && scope !== "." ? `${scope}::` : ""}${title}`;
    const test: TestResult = { id: this.#unique(name), title, status: reported.status };
    if (file) test.file = file;
    if (reported.status === "failed") {
      const place = this.#placeOf(reported, file);
      if (reported.message) test.message = this.#message(reported.message);
      if (place) test.place = place;
    }
    this.tests.push(test);
    return test.id;
  }

  /** A test that began and has no result. If the command exited, it crashed there, and `message` may say how. */
  unfinished(reported: Omit<ReportedTest, "status">, seconds = 0): void {
    const { message } = reported;
    const why = this.stage === "exited" ? message : [UNFINISHED, message].filter(Boolean).join("\n");
    this.running.set(this.test({ ...reported, status: "failed", message: why }), seconds);
  }

  /** The same, where only the file is known: it may still be loading. */
  unfinishedFile(path: string, note = ""): void {
    this.loadError(path, `${UNFINISHED} ${note}`);
    this.running.set(this.#relative(path), 0);
  }

  loadError(path: string, message: string): void {
    const file = this.#relative(path);
    if (this.#loadErrors.has(file) || this.#loadErrors.size >= MAX_LOAD_ERRORS) return;
    this.#loadErrors.set(file, this.#message(message));
  }

  build(): TestReport | undefined {
    if (this.runners.size === 0) return undefined;
    // Stopping a test can make its runner blame the whole file.
    const stopped = this.stage === "stopped" ? this.tests.filter(({ id }) => this.running.has(id)) : [];
    const loadErrors = [...this.#loadErrors]
      .filter(([file]) => !stopped.some((test) => test.file === file))
      .map(([file, message]) => ({ file, message }));
    const report = { runners: [...this.runners], tests: this.tests, loadErrors };
    return this.stage === "stopped" ? { ...report, unfinished: [...this.running.keys()] } : report;
  }

  #unique(name: string): string {
    const uses = (this.#uses.get(name) ?? 0) + 1;
    this.#uses.set(name, uses);
    return uses === 1 ? name : this.#unique(`${name} (${uses})`);
  }

  #message(text: string): string {
    const message = tidy(this.#withoutRoot(text), this.#allowance > 0 ? undefined : SHORT_MESSAGE);
    this.#allowance -= message.length;
    return message;
  }

  /** The line of the test's own file that the failure names, or else what the runner says, or any of the project's. */
  #placeOf({ message = "", place }: ReportedTest, file: string | undefined): string | undefined {
    let other: string | undefined;
    for (const { path, line } of placesIn(message)) {
      const named = this.#relative(path);
      if (named === file || file?.endsWith(`/${path}`)) return `${file}:${line}`;
      if (path.includes("/") && !NOT_THE_PROJECT.test(named)) other ??= `${named}:${line}`;
    }
    return place ? this.#relative(place) : other;
  }

  #relative(path: string): string {
    let known = this.#paths.get(path);
    if (known === undefined) {
      const [real = "", given = real] = this.#roots;
      const root = isAbsolute(path) && path.startsWith(`${given}/`) ? given : real;
      known = relative(root, resolve(root, path)) || ".";
      this.#paths.set(path, known);
    }
    return known;
  }

  #withoutRoot(text: string): string {
    if (!text.includes("/")) return text;
    return this.#roots.reduce(
      (rest, root) => rest.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, ""),
      text,
    );
  }
}
