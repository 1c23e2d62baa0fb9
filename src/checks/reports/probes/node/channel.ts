// What every probe under Node shares: the way out for results, and the way to hide from the tests.
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { inspect } from "node:util";
import { threadId } from "node:worker_threads";
import type { Assertion } from "../../assertions.ts";
import type { ReportedTest } from "../../report.ts";

/** What `placeProbes` tells the probes about one check. */
export interface Watch {
  bin: string;
  preload: string;
  /** Each runner's `probe`, with its patterns as text. */
  probes: { name: string; newest: number; module?: string; script?: string }[];
  /** The tests to select. Empty if all are to run. */
  only: { title: string; file: string }[];
}

export interface Recorder {
  test(test: ReportedTest): void;
  /** A test is about to run, or with no title, a file. `serial` is for a group of assertions. */
  begin(test: Partial<ReportedTest> & { serial?: number }): void;
  /** It is over. Its status counts only if the run is stopped before `test` is called. */
  end(test: Partial<ReportedTest>): void;
  assertion(assertion: Assertion & { group: string; serial: number }): void;
  loadError(file: string, message: string | undefined): void;
}

type Keep = (data: string | Uint8Array, options?: { always?: boolean }) => void;

// Taken now, because a test may put stubs in their place.
const { openSync, writeSync } = fs;

export const watch: Watch = require("../watch.json");

const MAX_TEXT = 8000;
/** A test that asserts in an endless loop must not fill the disk. */
const MAX_KEPT = 256 * 1024 * 1024;
export const results = join(__dirname, "../results");
let claimed = false;

/** Makes this process the one that reports. Gives nothing if a runner in it has done so already. */
export function claim(name: string): Recorder | undefined {
  if (claimed) return undefined;
  claimed = true;
  withdraw();
  return recorder(name);
}

export function recorder(name: string): Recorder {
  const keep = keeper("records");
  const write = (record: { message?: string; [field: string]: unknown }): void =>
    keep(`${JSON.stringify({ ...record, message: cut(record.message) })}\n`);
  write({ is: "runner", name });
  return {
    test: (test) => write({ is: "test", ...test }),
    begin: (test) => write({ is: "begin", ...test }),
    end: (test) => write({ is: "end", ...test }),
    assertion: (assertion) => write({ is: "assertion", ...assertion }),
    loadError: (path, message) => write({ is: "load-error", file: path, message }),
  };
}

/** Gives a writer to a new file of results. It is unbuffered, as the process may be killed or may call exit. */
export function keeper(kind: string): Keep {
  const file = openSync(join(results, `${Date.now()}-${process.pid}-${threadId}.${kind}`), "a");
  let room = MAX_KEPT;
  return (data, { always } = {}) => {
    if (room > 0 || always) room -= writeSync(file, typeof data === "string" ? Buffer.from(data) : data);
  };
}

/** Hides the probes from the tests, which may start runners of their own. */
export function withdraw(): void {
  const without =
    (entry: string) =>
    (list: string): string =>
      list
        .split(delimiter)
        .filter((each) => each !== entry)
        .join(delimiter);
  change("PATH", without(watch.bin));
  change("NODE_OPTIONS", (options) => options.replace(watch.preload, "").trim());
}

function change(name: string, edit: (value: string) => string): void {
  const value = edit(process.env[name] ?? "");
  if (value) process.env[name] = value;
  else delete process.env[name];
}

/** The message and stack of anything that can be thrown. */
export function describe(error: unknown): string {
  const { message, stack } = (error ?? {}) as { message?: unknown; stack?: unknown };
  if (typeof message !== "string") return typeof error === "string" ? error : inspect(error);
  if (typeof stack !== "string") return message;
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

function cut(text: string | undefined): string | undefined {
  return text && text.length > MAX_TEXT
    ? `${text.slice(0, MAX_TEXT / 2)}\n${text.slice(-MAX_TEXT / 2)}`
    : text;
}

export function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** The files of the selected tests, and a pattern for their titles as runners spell them, with spaces between suites. */
export function selection(): { files: string[]; pattern: string } | undefined {
  if (watch.only.length === 0) return undefined;
  const titles = watch.only.map(({ title }) => title.split(" > ").map(escaped).join(" (> )?"));
  return { files: [...new Set(watch.only.map(({ file }) => file))], pattern: `(^| )(${titles.join("|")})$` };
}
