import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { ReportBuilder } from "../reports/builder.ts";
import { filesLeft, parseLine, readLines } from "../reports/lines.ts";
import { extended } from "../reports/message.ts";
import type { TestResult } from "../reports/report.ts";
import type { Runner } from "./runner.ts";
import { handOver } from "./shims.ts";

const SHIM = `
if [ "\${1-}" = test ] || { [ "\${1-}" = -C ] && [ "\${3-}" = test ]; }; then ${handOver("go-test")}
fi`;

export const go: Runner = {
  name: "go test",
  language: "Go",
  toolchain: { program: "go", files: /^go\.mod$/, asked: "version" },
  hasSubcommands: "go",
  detect: {
    tests: (project) => project.has("go.mod") && "go test ./...",
    types: (project) => project.has("go.mod") && "go build ./...",
    lint: (project) => project.has("go.mod") && "go vet ./...",
  },
  manifests: /^go\.mod$/,
  testFiles: /_test\.go$/,
  declaration: /\bfunc Test/,
  linters: [
    { programs: /^(golangci-lint|staticcheck)$/, files: /(\.golangci\.\w+|staticcheck\.conf)$/ },
    { programs: /^(go (vet|build)|gofmt)$/ },
  ],
  cannotStart: [/^.*(go\.mod file not found|does not contain main module).*/m],
  watch: ({ results }) => ({
    shims: { go: SHIM },
    async read(report) {
      for (const path of await filesLeft(results, ".go")) await readRun(path, report);
    },
  }),
};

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

interface Outcome extends Partial<Pick<TestResult, "status" | "message">> {
  /** It waits for its turn among parallel tests. */
  paused?: boolean;
}

interface Package extends Outcome {
  tests: Map<string, Outcome>;
  folder?: string | undefined;
  failedBuild?: string | undefined;
}

/** The events of `go test -json`, which its probe keeps. */
async function readRun(path: string, report: ReportBuilder): Promise<void> {
  const run = new GoRun();
  await readLines(path, (line) => {
    const event = FRAMING_EVENT.test(line) ? undefined : Event.safeParse(parseLine(line)).data;
    if (event) run.take(event);
  });
  await run.addTo(report);
}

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
    if (Action === "pause" || Action === "cont") outcome.paused = Action === "pause";
    if (line && !FRAMING.test(line)) outcome.message = extended(outcome.message, line);
    // With -count a test runs many times, and one failure stands.
    if (outcome.status === "failed" || !STATUS.has(Action)) return;
    outcome.status = STATUS.get(Action);
    if (outcome.status !== "failed") outcome.message = undefined;
  }

  async addTo(report: ReportBuilder): Promise<void> {
    for (const [name, { tests, folder, status, message: output, failedBuild }] of this.#packages) {
      if (status || tests.size > 0) report.runners.add("go test");
      const scope = folder || name;
      const files = folder && tests.size > 0 ? await testFiles(folder) : undefined;
      const parents = new Set([...tests.keys()].map((title) => title.replace(/\/?[^/]*$/, "")));
      let explained = false;
      for (const [title, { status: verdict, message, paused }] of tests) {
        const test = { title, scope, file: files?.get(title.split("/")[0] ?? "") };
        explained ||= (verdict ?? "failed") === "failed";
        // A test with no verdict was cut short by a panic, an exit or a timeout: its own, or another's.
        if (verdict) report.test({ ...test, status: verdict, message });
        else if (!paused && !parents.has(title)) report.unfinished({ ...test, message: message ?? output });
        else report.test({ ...test, status: "failed", message: message ?? output });
      }
      if (status === "failed" && !explained) {
        report.loadError(scope, this.#builds.get(failedBuild ?? "") ?? output ?? "");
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
