import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Findings } from "../findings.ts";
import type { Format } from "../format.ts";
import { filesLeft, parseLine, readLines } from "../lines.ts";
import { extended } from "../message.ts";
import type { TestResult } from "../report.ts";

const text = z.string().optional();
const Event = z.object({
  Action: z.string(),
  Package: text,
  Test: text,
  Output: text,
  ImportPath: text,
  FailedBuild: text,
  Folder: text,
});
type Event = z.infer<typeof Event>;

const STATUS = new Map<string, TestResult["status"]>([
  ["pass", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);
const FRAMING = /^\s*(=== (RUN|PAUSE|CONT|NAME) |--- (PASS|FAIL|SKIP): )/;
const TEST_FUNCTION = /^func ((?:Test|Example|Fuzz)[^\s(]*)\s*\(/gm;

interface Outcome {
  status?: TestResult["status"] | undefined;
  output?: string | undefined;
}

interface Package extends Outcome {
  tests: Map<string, Outcome>;
  folder?: string | undefined;
  failedBuild?: string | undefined;
}

/** The events of `go test -json`, which the shim for `go` keeps. */
export const goTest: Format = ({ results }) => ({
  async read(findings) {
    for (const path of await filesLeft(results, ".go")) {
      const run = new GoRun();
      await readLines(path, (line) => {
        const event = FRAMING_EVENT.test(line) ? undefined : Event.safeParse(parseLine(line)).data;
        if (event) run.take(event);
      });
      await run.report(findings);
    }
  },
});

/** Half of all events, and not worth parsing. */
const FRAMING_EVENT = /"Output":"(=== RUN |--- PASS: )/;

class GoRun {
  readonly #packages = new Map<string, Package>();
  readonly #builds = new Map<string, string>();

  take({ Action, Package: name, Test, Output, ImportPath, FailedBuild, Folder }: Event): void {
    const line = Output?.trimEnd();
    if (ImportPath && line) this.#builds.set(ImportPath, extended(this.#builds.get(ImportPath), line));
    if (!name || Test?.startsWith("Benchmark")) return;
    const owner: Package = this.#packages.get(name) ?? { tests: new Map() };
    this.#packages.set(name, owner);
    owner.folder ??= Folder;
    owner.failedBuild ??= FailedBuild;
    if (Test && Action === "run" && !owner.tests.has(Test)) owner.tests.set(Test, {});

    const outcome = Test ? owner.tests.get(Test) : owner;
    if (!outcome) return;
    if (line && !FRAMING.test(line)) outcome.output = extended(outcome.output, line);
    // With -count a test runs many times, and one failure stands.
    if (outcome.status === "failed" || !STATUS.has(Action)) return;
    outcome.status = STATUS.get(Action);
    if (outcome.status !== "failed") outcome.output = undefined;
  }

  async report(findings: Findings): Promise<void> {
    for (const [name, { tests, folder, status, output, failedBuild }] of this.#packages) {
      if (status || tests.size > 0) findings.runners.add("go test");
      const scope = folder || name;
      const files = folder && tests.size > 0 ? await testFiles(folder) : undefined;
      let explained = false;
      for (const [title, test] of tests) {
        const file = files?.get(title.split("/")[0] ?? "");
        // A test with no verdict was cut short by a panic, an exit or the timeout.
        const verdict = test.status ?? "failed";
        explained ||= verdict === "failed";
        findings.test({
          title,
          file,
          scope,
          status: verdict,
          message: test.output ?? (test.status ? undefined : output),
        });
      }
      if (status === "failed" && !explained) {
        findings.loadError(scope, this.#builds.get(failedBuild ?? "") ?? output ?? "");
      }
    }
  }
}

/** Go does not say which file a test is in, but its name is unique in its package. */
async function testFiles(folder: string): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const name of await readdir(folder).catch(() => [])) {
    if (!name.endsWith("_test.go")) continue;
    const source = await readFile(join(folder, name), "utf8").catch(() => "");
    for (const [, test = ""] of source.matchAll(TEST_FUNCTION)) files.set(test, join(folder, name));
  }
  return files;
}
