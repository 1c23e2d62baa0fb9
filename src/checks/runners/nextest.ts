import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { ReportBuilder } from "../reports/builder.ts";
import { readJunitXml } from "../reports/junit-xml.ts";
import { extended } from "../reports/message.ts";
import type { WatchedCheck } from "../reports/reader.ts";
import { cargoCommand, ERROR, ERROR_PLACE } from "./cargo.ts";
import type { Runner, Watcher } from "./runner.ts";
import { RESULTS_FILE, runsOf, withFlags } from "./shims.ts";

/** `PASS [   0.049s] (1/3) package::program module::test`, or `SLOW [> 60.000s] ...` while it runs. */
const STATUS = /^ *(?:TRY \d+ )?([A-Z][A-Z +-]*) \[(>?) *([\d.]+)s\] (?:\(.*?\) )?(\S+) (\S.*)$/;
const STOPPING = /^ *Cancell?ing due to (signal|interrupt)/;

export const nextest: Runner = {
  name: "cargo nextest",
  language: "Rust",
  detect: {
    tests: (project) =>
      project.has(".config/nextest.toml") &&
      project.canRun("cargo-nextest") &&
      cargoCommand(project, "nextest run"),
  },
  configuration: [{ files: /\.config\/nextest\.toml$/ }],
  watch,
};

async function watch({ results, only }: WatchedCheck): Promise<Watcher> {
  const started = (await stat(results)).ctimeMs;
  const alone = only?.flatMap(({ title }) => title.split(" > ")[1] ?? []) ?? [];
  const shim = withFlags("nextest", {
    when: ['*" nextest run "*', '*" nextest r "*'],
    unless: ["--no-run", "--max-fail"],
    drop: ["--fail-fast", "--ff", "--no-fail-fast", "--nff", "--max-fail=*"],
    prepare: `printf '[profile.default.junit]\\npath = "%s"\\n' "$watch_run.out" >"$watch_run.out.toml"`,
    add: ["--no-fail-fast", `--tool-config-file=untildone:${RESULTS_FILE}.toml`, ...alone],
  });
  /** By title: its status, or while it runs, for how many seconds it has. */
  const printed = new Map<string, "passed" | "failed" | number>();
  const broken = new Map<string, string>();
  let isStopping = false;
  let previous = "";
  const onLine = (line: string): void => {
    const [, word = "", running, seconds, program, name] = STATUS.exec(line) ?? [];
    const file = ERROR.test(previous) && ERROR_PLACE.exec(line)?.[1];
    // Our signal goes to the whole group, so a test may die of it before nextest says that it is stopping.
    isStopping ||= STOPPING.test(line) || word === "SIGTERM";
    if (file) broken.set(file, extended(broken.get(file), `${previous}\n${line}`));
    else if (name && !isStopping) {
      const status = /^(PASS|LEAK|FLAKY|SLOW)/.test(word) ? "passed" : "failed";
      printed.set(`${program} > ${name}`, running ? Number(seconds) : status);
    }
    previous = line;
  };
  return {
    shims: { cargo: shim },
    onLine,
    onErrorLine: onLine,
    async read(report) {
      const runs = await runsOf(results, "nextest");
      const [first] = runs;
      if (!first) return;
      if (report.stage === "exited") {
        for (const run of runs) await readRun(run, started, report);
        if (printed.size > 0 || broken.size === 0) return;
        for (const [file, message] of broken) report.loadError(resolve(first.folder, file), message);
      }
      report.runners.add("cargo nextest");
      for (const [title, status] of printed) {
        if (typeof status === "number") report.unfinished({ title }, status);
        else report.test({ title, status });
      }
    },
  };
}

/** If the project's settings name an XML file, that is written in place of ours. */
async function readRun(
  run: { folder: string; file: string },
  started: number,
  report: ReportBuilder,
): Promise<void> {
  const { glob } = await import("tinyglobby");
  const cwd = resolve(run.folder, process.env.CARGO_TARGET_DIR ?? "target", "nextest");
  for (const path of [run.file, ...(await glob("*/**/*.xml", { cwd, absolute: true }))]) {
    if (((await stat(path).catch(() => undefined))?.mtimeMs ?? 0) <= started) continue;
    const isReport = await readJunitXml(path, ({ name, group, status, message }) =>
      report.test({ title: `${group} > ${name}`, status, message }),
    );
    if (isReport) return void report.runners.add("cargo nextest");
  }
}
