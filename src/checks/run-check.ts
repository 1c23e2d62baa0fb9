import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { CommandResult, Shell } from "../process/shell.ts";
import type { Check } from "../schema/goal/goal.ts";
import { messageOf } from "../util/errors.ts";
import { untilAborted } from "../util/until-aborted.ts";
import { DiagnosticCounter } from "./reports/diagnostics.ts";
import type { TestReport, TestResult } from "./reports/report.ts";
import { watchTests } from "./watch.ts";

const STDOUT_TAIL = 4096;

/** A check written in code. It passes by giving `true`; a thrown error's message is shown to the model. */
export type CheckFunction = (context: {
  cwd: string;
  signal: AbortSignal;
}) => Promise<CheckAnswer> | CheckAnswer;
export type CheckAnswer = boolean | { passed: boolean; output?: string };

/** Where checks run: the workspace, or a copy of it. */
export interface Place {
  cwd: string;
  env: Record<string, string>;
  shell: Shell;
  functions: Readonly<Record<string, CheckFunction>>;
  signal: AbortSignal;
}

/** What one run of a check showed, before anything is made of it. */
export interface Observation extends CommandResult {
  /** The end of standard output alone, where a metric is looked for. */
  stdout: string;
  report?: TestReport;
  diagnostics?: number;
}

export async function runCheck(
  check: Check,
  place: Place,
  options: { logPath?: string; only?: TestResult } = {},
): Promise<Observation> {
  const ran = await place.shell.services.around(place, check, () =>
    check.run === null ? callFunction(check, place) : runCommand(check.run, check, place, options),
  );
  place.signal.throwIfAborted();
  if ("result" in ran) return ran.result;
  const { exitCode, message } = ran.failure;
  return { end: "exited", exitCode, signal: null, output: message, stdout: "", seconds: 0 };
}

async function runCommand(
  command: string,
  check: Check,
  { cwd, env, shell, signal }: Place,
  { logPath, only }: { logPath?: string; only?: TestResult },
): Promise<Observation> {
  const scratch = mkdtempSync(join(shell.temp, "check-"));
  try {
    const watch = await watchTests({ command, cwd, scratch, report: check.report, only });
    const diagnostics = new DiagnosticCounter();
    let stdout = "";
    const result = await shell.run({
      line: watch.line,
      cwd,
      env: { ...env, ...watch.env },
      purpose: "check",
      hidden: check.hidden,
      timeoutSeconds: check.timeout,
      logPath,
      signal,
      onOutput(chunk, stream) {
        watch.onOutput(chunk, stream);
        diagnostics.write(chunk);
        if (stream === "stdout")
          stdout = (stdout + chunk.subarray(-STDOUT_TAIL).toString()).slice(-STDOUT_TAIL);
      },
    });
    return { ...result, stdout, report: await watch.finish(), diagnostics: diagnostics.count };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function callFunction(check: Check, { cwd, functions, signal: stop }: Place): Promise<Observation> {
  const startedAt = performance.now();
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), Math.min(check.timeout * 1000, 2 ** 31 - 1));
  const signal = AbortSignal.any([stop, timeout.signal]);
  const answer = await untilAborted(async () => functions[check.name]?.({ cwd, signal }), signal)
    .catch((error) => ({ passed: false, output: messageOf(error) }))
    .finally(() => clearTimeout(timer));
  const { passed, output = "" } = typeof answer === "object" && answer !== null ? answer : { passed: answer };
  return {
    end: timeout.signal.aborted ? "timed-out" : "exited",
    exitCode: passed === true ? 0 : 1,
    signal: null,
    output,
    stdout: output,
    seconds: Math.round(performance.now() - startedAt) / 1000,
  };
}
