import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Command, CommandResult, Shell } from "../process/shell.ts";
import type { Check } from "../schema/goal/goal.ts";
import { messageOf } from "../util/errors.ts";
import { timerMs } from "../util/quantities.ts";
import { untilAborted } from "../util/until-aborted.ts";
import { awaitHang, type Hang, HangTimer, type TimeLimits } from "./hangs.ts";
import { DiagnosticCounter } from "./reports/diagnostics.ts";
import type { Selected } from "./reports/reader.ts";
import type { TestReport } from "./reports/report.ts";
import { type TestWatch, watchTests } from "./watch.ts";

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
  /** We stopped it, after a test had run for this many seconds. */
  hungAfter?: number;
  /** The limits for the check's next run. */
  timeLimits?: TimeLimits;
  /** The runner that gave no results under our probe. All else is then of a second run, of the command as it is. */
  unread?: string;
}

export interface RunOptions {
  logPath?: string;
  /** Run just these tests, where the runner can. Go by their statuses: the exit code may speak of others. */
  only?: readonly Selected[];
  /** Without these, only the check's own timeout stops it. */
  timeLimits?: TimeLimits;
  /** The check has given per-test results before, so if it gives none now, that is no fault of our probes. */
  wasRead?: boolean;
}

export function runCheck(check: Check, place: Place, options: RunOptions = {}): Promise<Observation> {
  return place.shell.queued(place.signal, () => runWithServices(check, place, options));
}

async function runWithServices(check: Check, place: Place, options: RunOptions): Promise<Observation> {
  const ran = await place.shell.services.around(place, check, () =>
    check.run === null ? callFunction(check, place) : runWatched(check.run, check, place, options),
  );
  place.signal.throwIfAborted();
  if ("result" in ran) return ran.result;
  const { exitCode, message } = ran.failure;
  return { end: "exited", exitCode, signal: null, output: message, stdout: "", seconds: 0 };
}

async function runWatched(
  command: string,
  check: Check,
  place: Place,
  options: RunOptions,
): Promise<Observation> {
  const { cwd, env, shell, signal } = place;
  const { logPath, only, timeLimits } = options;
  const doubtsProbe = !options.wasRead && !only;
  const scratch = mkdtempSync(join(shell.temp, "check-"));
  const over = new AbortController();
  try {
    const watch = await watchTests({ command, cwd, env, scratch, report: check.report, only });
    const timer = timeLimits && new HangTimer(timeLimits);
    const watched = {
      ...place,
      env: { ...env, ...watch.env },
      signal: AbortSignal.any([signal, over.signal]),
    };
    const [ran, found] = await Promise.all([
      runCommand(watch.line, check, watched, { logPath, onOutput: watch.onOutput }).finally(() =>
        over.abort(),
      ),
      timer && awaitHang(watch, timer, { ended: over.signal, doubtsProbe }).finally(() => over.abort()),
    ]);
    signal.throwIfAborted();
    const hang = ran.end === "aborted" ? found : undefined;
    const report = await watch.finish(ran.end === "exited" ? "exited" : "stopped");
    const seen = { ...ran, report, hungAfter: hang?.seconds, timeLimits: timer?.limits };
    const unread = doubtsProbe ? await failedProbe(watch, seen, hang) : undefined;
    return unread ? { ...(await runCommand(command, check, place, { logPath })), unread } : seen;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The runner, if it reported nothing and our probe may be the cause: it is newer than we know, or refused our flags. */
async function failedProbe(
  watch: TestWatch,
  { report, end, exitCode }: Observation,
  hang: Hang | undefined,
): Promise<string | undefined> {
  const ownErrors = report?.loadErrors.filter(({ message }) => !watch.isOurs(message)) ?? [];
  if (report?.tests.length || ownErrors.length > 0) return undefined;
  if (end !== "exited") return hang?.of === "probe" ? watch.untested() : undefined;
  return (await watch.untested()) ?? (exitCode === 0 ? undefined : watch.shimmed());
}

async function runCommand(
  line: string,
  check: Check,
  { cwd, env, shell, signal }: Place,
  { logPath, onOutput }: Pick<Command, "logPath" | "onOutput">,
): Promise<Observation> {
  const diagnostics = new DiagnosticCounter();
  let stdout = "";
  const result = await shell.run({
    line,
    cwd,
    env,
    purpose: "check",
    hidden: check.hidden,
    timeoutSeconds: check.timeout,
    logPath,
    signal,
    onOutput(chunk, stream) {
      onOutput?.(chunk, stream);
      diagnostics.write(chunk);
      if (stream === "stdout")
        stdout = (stdout + chunk.subarray(-STDOUT_TAIL).toString()).slice(-STDOUT_TAIL);
    },
  });
  return { ...result, stdout, diagnostics: diagnostics.count };
}

async function callFunction(check: Check, { cwd, functions, signal: stop }: Place): Promise<Observation> {
  const startedAt = performance.now();
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timerMs(check.timeout));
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
