import { realpathSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { placesIn, tidy } from "./message.ts";
import type { TestReport, TestResult } from "./report.ts";

/** After this much failure text, further messages are kept short. */
const MESSAGE_ALLOWANCE = 4_000_000;
const SHORT_MESSAGE = 160;
const MAX_LOAD_ERRORS = 1000;
const NOT_THE_PROJECT = /^\.\.\/|(^|\/)(node_modules|site-packages)\//;

/** A test as a format reads it. Paths are absolute, or relative to where the command ran. */
export interface Finding {
  title: string;
  status: TestResult["status"];
  file?: string | undefined;
  /** The path within which the title names the test, if that is not its file: a package, say. */
  scope?: string | undefined;
  /** Tells apart the projects of one runner that share a file. */
  variant?: string | undefined;
  message?: string | undefined;
  place?: string | undefined;
}

/** Gathers what the formats read into one report, and is the one place that makes ids. */
export class Findings {
  readonly runners = new Set<string>();
  readonly tests: TestResult[] = [];
  readonly #loadErrors = new Map<string, string>();
  readonly #uses = new Map<string, number>();
  readonly #paths = new Map<string, string>();
  readonly #roots: string[];
  #allowance = MESSAGE_ALLOWANCE;

  constructor(cwd: string) {
    this.#roots = [...new Set([realpathSync(cwd), resolve(cwd)])];
  }

  test(finding: Finding): void {
    const title = this.#withoutRoot(finding.title);
    const file = finding.file && this.#relative(finding.file);
    const scope = finding.scope ? this.#relative(finding.scope) : file;
    const name = `${finding.variant ? `[${finding.variant}] ` : ""}${scope && scope !== "." ? `${scope}::` : ""}${title}`;
    const test: TestResult = { id: this.#unique(name), title, status: finding.status };
    if (file) test.file = file;
    if (finding.status === "failed") {
      const place = this.#placeOf(finding, file);
      if (finding.message) test.message = this.#message(finding.message);
      if (place) test.place = place;
    }
    this.tests.push(test);
  }

  loadError(path: string, message: string): void {
    const file = this.#relative(path);
    if (this.#loadErrors.has(file) || this.#loadErrors.size >= MAX_LOAD_ERRORS) return;
    this.#loadErrors.set(file, this.#message(message));
  }

  get report(): TestReport | undefined {
    if (this.runners.size === 0) return undefined;
    const loadErrors = [...this.#loadErrors].map(([file, message]) => ({ file, message }));
    return { runners: [...this.runners], tests: this.tests, loadErrors };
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
  #placeOf({ message = "", place }: Finding, file: string | undefined): string | undefined {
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
