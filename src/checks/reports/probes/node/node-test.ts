import fs from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { TestStatus } from "../../report.ts";
import { claim, describe, escaped, type Recorder, recorder, results, watch, withdraw } from "./channel.ts";

export interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  line?: number;
  message?: string;
  skip?: string | boolean;
  todo?: string | boolean;
  expectFailure?: unknown;
  details?: { type?: string; error?: { message: string; cause?: unknown; failureType?: string } };
}

export type Listener = (stream: object, type: string, event: TestEvent) => void;

// Taken now, because a test may put stubs in their place.
const { appendFileSync, existsSync, readFileSync } = fs;

const MAX_STDERR = 4000;
const exitsOf = (pid: number): string => join(results, `${pid}.exits`);
/** The selected tests whose files are still there. */
const only = watch.only.filter(({ file }) => existsSync(file));

/** Gives a listener for the events of node:test. */
export function listen(): Listener {
  const isolated =
    process.execArgv.includes("--test") && !/isolation[= ]none/.test(process.execArgv.join(" "));
  // The process of each file hides the probes itself, in `inTestFile`.
  const record = isolated ? recorder("node:test") : claim("node:test");
  if (isolated && only.length > 0) filterByName(only.map(({ title }) => title));
  const names: string[] = [];
  const stderr = new Map<string | undefined, string>();
  const onProgress = record && !isolated ? progressTo(record) : undefined;
  let first: object | undefined;

  return (stream, type, event) => {
    first ??= stream;
    if (!record || stream !== first) return;
    onProgress?.(stream, type, event);
    const file = pathOf(event.file) ?? process.argv[1];
    if (type === "test:start") names.splice(event.nesting, names.length, event.name);
    if (type === "test:stderr")
      stderr.set(file, ((stderr.get(file) ?? "") + event.message).slice(-MAX_STDERR));
    if (type !== "test:pass" && type !== "test:fail") return;

    const error = event.details?.error;
    const message = error && describe(error.cause ?? error.message);
    if (event.nesting === 0 && resolve(event.name) === file) {
      // Node passes off a file as a test when it has none, or when its process fails.
      if (error) record.loadError(file, stderr.get(file) ?? message);
      else if (calledExit(file))
        record.loadError(file, "process.exit() was called before any test reported.");
    } else if (event.details?.type === "suite") {
      if (error && error.failureType !== "subtestsFailed") record.loadError(file ?? ".", message);
    } else {
      record.test({
        title: [...names.slice(0, event.nesting), event.name].join(" > "),
        file,
        status: statusOf(event),
        message,
        place: error && event.line ? `${file}:${event.line}` : undefined,
      });
    }
  };
}

/** Runs in the process that `node --test` starts for one file. */
export function inTestFile(): Listener {
  withdraw();
  const file = process.argv[1];
  // A test may be declared in a file that another imports, so only files that are plainly unrelated are left out.
  const isElsewhere = (test: { file: string }): boolean =>
    test.file !== file && /[._-](test|spec)\.\w+$/.test(test.file);
  if (only.length > 0 && only.every(isElsewhere)) process.exit(0);
  const { exit } = process;
  process.exit = (...args) => {
    if (!process.execArgv.includes("--test-force-exit")) appendFileSync(exitsOf(process.ppid), `${file}\n`);
    return exit.apply(process, args);
  };
  const record = recorder("node:test");
  record.begin({ file });
  process.once("exit", () => record.end({ file }));
  return progressTo(record);
}

/** A test in an endless loop keeps its process from sending any event, so they are written down where they arise. */
function progressTo(record: Recorder): Listener {
  const names: string[] = [];
  return (_stream, type, event) => {
    if (type !== "test:dequeue" && type !== "test:complete") return;
    const file = pathOf(event.file) ?? process.argv[1];
    const parent = names.slice(0, event.nesting);
    const title = [...parent, event.name].join(" > ");
    if (type === "test:complete") {
      const status = event.details?.type === "suite" ? undefined : statusOf(event);
      const error = event.details?.error;
      record.end({ title, file, status, message: error && describe(error.cause ?? error.message) });
      return;
    }
    names.splice(event.nesting, names.length, event.name);
    // What holds other tests may be a suite, which is no test.
    if (parent.length > 0) record.end({ title: parent.join(" > "), file });
    record.begin({ title, file });
  };
}

function statusOf({ skip, todo, expectFailure, details }: TestEvent): TestStatus {
  if ([skip, todo, expectFailure].some((mark) => mark !== undefined && mark !== false)) return "skipped";
  return details?.error ? "failed" : "passed";
}

/** Picks the outermost test or suite of a title, since a subtest only runs if its parent does. */
function filterByName(titles: string[]): void {
  const starts = titles
    .map((title) => title.split(" > "))
    .flatMap((parts) => parts.map((_, index) => escaped(parts.slice(0, index + 1).join(" > "))));
  process.execArgv.push(`--test-name-pattern=^(${starts.join("|")})$`);
}

function calledExit(file: string): boolean {
  const exits = exitsOf(process.pid);
  return existsSync(exits) && readFileSync(exits, "utf8").split("\n").includes(file);
}

function pathOf(file: string | undefined): string | undefined {
  return file?.startsWith("file:") ? fileURLToPath(file) : file && resolve(file);
}
