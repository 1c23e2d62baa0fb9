import { messageOf } from "../config/errors.ts";
import { formatDuration } from "../config/format.ts";
import type { CheckResult } from "../events/pursuit.ts";
import type { Check } from "../goal/goal.ts";
import { excerpt } from "../process/excerpt.ts";
import type { CommandResult, Shell } from "../process/shell.ts";
import type { Outputs } from "../store/outputs.ts";

/** A check written in code. It passes by giving `true`; a thrown error's message is shown to the model. */
export type CheckFunction = (context: {
  cwd: string;
  signal: AbortSignal;
}) => Promise<CheckAnswer> | CheckAnswer;
export type CheckAnswer = boolean | { passed: boolean; output?: string };

export interface CheckSite {
  cwd: string;
  shell: Shell;
  outputs: Outputs;
  functions: Readonly<Record<string, CheckFunction>>;
  signal: AbortSignal;
  digestBytes: number;
}

export async function runCheck(check: Check, output: string, site: CheckSite): Promise<CheckResult> {
  const { cwd, signal } = site;
  const ran =
    check.run === null
      ? await callFunction(check, site)
      : await site.shell.run({
          line: check.run,
          cwd,
          purpose: "check",
          timeoutSeconds: check.timeout,
          logPath: site.outputs.pathOf(output),
          signal,
        });
  signal.throwIfAborted();
  const passed = ran.end === "exited" && ran.exitCode === 0;
  return {
    name: check.name,
    passed,
    exit_code: ran.exitCode,
    seconds: ran.seconds,
    summary: passed
      ? "passed"
      : ran.end === "timed-out"
        ? `timed out after ${formatDuration(check.timeout)}`
        : `exit code ${ran.exitCode ?? ran.signal}`,
    digest: passed ? "" : excerpt(ran.output.trim(), site.digestBytes, output),
  };
}

async function callFunction(check: Check, { cwd, functions, signal }: CheckSite): Promise<CommandResult> {
  const startedAt = performance.now();
  let answer: CheckAnswer;
  try {
    answer = (await functions[check.name]?.({ cwd, signal })) ?? false;
  } catch (error) {
    answer = { passed: false, output: messageOf(error) };
  }
  const { passed, output = "" } = typeof answer === "boolean" ? { passed: answer } : answer;
  return {
    end: "exited",
    exitCode: passed ? 0 : 1,
    signal: null,
    output,
    seconds: (performance.now() - startedAt) / 1000,
  };
}
