import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ReportBuilder } from "../reports/builder.ts";
import { extended } from "../reports/message.ts";
import type { WatchedCheck } from "../reports/reader.ts";
import type { ReportedTest } from "../reports/report.ts";
import type { Project } from "./project.ts";
import type { Runner, Watcher } from "./runner.ts";
import { runsOf, withFlags } from "./shims.ts";

const MANIFEST = /^deno\.jsonc?$/;
const FILE = /^running \d+ tests? from (.+)$/;
/** A step is indented under its test. With --parallel, each line names its file and the tests above it. */
const TEST = /^( *)(?:(\.\S*\.\w+) => )?(.+?) \.\.\.(?: (ok|FAILED|ignored|cancelled|INCOMPLETE)\b.*| )?$/;
const STATUS: Record<string, ReportedTest["status"]> = { ok: "passed", ignored: "skipped" };
const PRINTED = /^-{5,} ((?:p\w+-test )?output)( end)? -{5,}$/;
const FAILURE = /^(.+) => (\S+):\d+:\d+$|^(\S+) \(uncaught error\)$/;
const ERROR = /^(error: |TS\d+ \[ERROR\]: )/;
const ERROR_PLACE = /\bat (file:\/\/\S+?):\d+:\d+$/;

const SHIM = withFlags("deno", { when: ['" test "*', '" task "*test*'], drop: ["--fail-fast*"], add: [] });

export const deno: Runner = {
  name: "deno test",
  language: "JavaScript",
  toolchain: { program: "deno", files: MANIFEST },
  detect: {
    tests: (project) => isDenos(project) && (hasTestTask(project) ? "deno task test" : "deno test"),
    types: (project) => isDenos(project) && "deno check .",
    lint: (project) => isDenos(project) && "deno lint",
  },
  manifests: MANIFEST,
  declaration: /\bDeno\.test\b/,
  configuration: [
    { files: /deno\.jsonc$/, keys: { "deno.json": ["test", "exclude", "tasks.test"] } },
    { programs: /^deno$/, keys: { "deno.json": ["lint"] } },
  ],
  watch,
};

function isDenos(project: Project): boolean {
  return project.hasFileLike(".", MANIFEST);
}

function hasTestTask(project: Project): boolean {
  return ["deno.json", "deno.jsonc"].some((file) =>
    project.mentions(file, /"test"\s*:\s*("|\{[^}]*"command")/),
  );
}

/** Read from what it prints, since `deno task` calls Deno directly and no flag of ours would reach it. */
function watch({ results, openLine }: WatchedCheck): Watcher {
  const output = new DenoOutput();
  let error: string | undefined;
  return {
    shims: { deno: SHIM },
    onLine: (line) => output.write(line),
    // A file that does not parse or type-check ends the run before any test.
    onErrorLine(line) {
      error = ERROR.test(line) ? line : error && extended(error, line);
      const url = error && ERROR_PLACE.exec(line)?.[1];
      if (url && error && output.tests.size === 0) output.broken.set(fileURLToPath(url), error);
    },
    async read(report) {
      const folder = (await runsOf(results, "deno")).at(-1)?.folder;
      if (folder) output.addTo(report, folder, report.stage === "exited" ? "" : openLine());
    },
  };
}

type Printed = Partial<ReportedTest> & { title: string; file: string };

class DenoOutput {
  readonly tests = new Map<string, Printed>();
  readonly broken = new Map<string, string>();
  #file = "";
  #titles: string[] = [];
  #part: "tests" | "printed" | "errors" | "summary" = "summary";
  #explain: ((line: string) => void) | undefined;

  write(line: string): void {
    const file = FILE.exec(line)?.[1];
    const printed = PRINTED.exec(line);
    if (printed) this.#part = printed[2] ? "tests" : "printed";
    else if (this.#part === "printed") return;
    else if (file) [this.#file, this.#part] = [file, "tests"];
    else if (line === " ERRORS ") this.#part = "errors";
    else if (line === " FAILURES ") this.#part = "summary";
    else if (this.#part === "errors") this.#error(line);
    else this.#take(this.#parse(line));
  }

  addTo(report: ReportBuilder, folder: string, openLine: string): void {
    const open = this.#parse(openLine);
    const tests = [...(open ? new Map(this.tests).set(keyOf(open), open) : this.tests).values()];
    if (tests.length + this.broken.size > 0) report.runners.add("deno test");
    const parents = new Set(
      tests.map(({ file, title }) => keyOf({ file, title: title.replace(/( > |^)(?!.* > ).*/, "") })),
    );
    for (const { status, ...printed } of tests) {
      const test = { ...printed, file: resolve(folder, printed.file) };
      if (status || parents.has(keyOf(printed))) report.test({ ...test, status: status ?? "failed" });
      else report.unfinished(test);
    }
    for (const [file, message] of this.broken) report.loadError(resolve(folder, file), message);
  }

  #parse(line: string): Printed | undefined {
    const [, indent = "", file, name, verdict] = TEST.exec(line) ?? [];
    if (name === undefined || (!file && this.#part !== "tests")) return undefined;
    const title = [...this.#titles.slice(0, indent.length / 2), ...name.split(" ... ")].join(" > ");
    return { title, file: file ?? this.#file, status: verdict ? (STATUS[verdict] ?? "failed") : undefined };
  }

  /** Two tests of one name count as one, which fails if either does. */
  #take(test: Printed | undefined): void {
    if (!test) return;
    this.#titles = test.title.split(" > ");
    if (this.tests.get(keyOf(test))?.status !== "failed") this.tests.set(keyOf(test), test);
  }

  #error(line: string): void {
    const [, names, file = "", broken] = FAILURE.exec(line) ?? [];
    const title = names?.replaceAll(" ... ", " > ");
    const named = title
      ? [...this.tests.values()].filter((each) => each.title === title && each.status === "failed")
      : [];
    const test = named.find((each) => each.file === file) ?? named[0];
    if (broken) this.#explain = (text) => this.broken.set(broken, extended(this.broken.get(broken), text));
    else if (test) this.#explain = (text) => Object.assign(test, { message: extended(test.message, text) });
    else this.#explain?.(line);
  }
}

function keyOf({ file, title }: Printed): string {
  return `${file} ${title}`;
}
