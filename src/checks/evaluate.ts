import type { CheckResult } from "../schema/events/verification.ts";
import type { Check } from "../schema/goal/goal.ts";
import type { Outputs } from "../store/outputs.ts";
import { FIRST_LIMITS } from "./hangs.ts";
import { judgeCheck } from "./judge-check.ts";
import { historyOf, type Ledger } from "./ledger.ts";
import { sampleMetric } from "./metric.ts";
import { type Observation, type Place, runCheck } from "./run-check.ts";
import { type ChangeContext, type HistoryUpdate, updateHistory } from "./test-history.ts";

/** One run of some checks: where, against what record, and how much of it the model may see. */
export interface EvaluationOptions {
  place: Place;
  ledger: Ledger;
  changeContext(check: Check): ChangeContext;
  digestBytes: number;
  /** A test that runs for too long stops its check, and is given more time in the next run. */
  stopsHangs?: boolean;
  /** Where outputs are stored for the model to read, under ids that start with `prefix`. */
  logs?: { outputs: Outputs; prefix: string };
}

export interface Evaluation extends HistoryUpdate {
  check: Check;
  result: CheckResult;
  seen: Observation;
  /** It passed, and then a flaky test of it failed when that was repeated. */
  failedOnRepeat?: true;
}

/** Runs the checks one after another, in the order given. */
export async function evaluate(checks: readonly Check[], options: EvaluationOptions): Promise<Evaluation[]> {
  const evaluations: Evaluation[] = [];
  for (const [index, check] of checks.entries()) {
    const output = options.logs && !check.hidden ? `${options.logs.prefix}-${index + 1}` : undefined;
    evaluations.push(await evaluateOne(check, output, options));
  }
  return evaluations;
}

/** The ledger once these checks have been run on `tree`. */
export function ledgerAfter(before: Ledger, evaluations: readonly Evaluation[], tree: string): Ledger {
  return {
    tree,
    rolls: {
      ...before.rolls,
      ...Object.fromEntries(evaluations.map(({ check, history }) => [check.name, history])),
    },
  };
}

/** The same check, failed for a reason beyond its own output. A hidden one still shows nothing. */
export function failed(evaluation: Evaluation, summary: string, digest: string): Evaluation {
  const why = evaluation.check.hidden ? { summary: "failed" } : { summary, digest };
  return { ...evaluation, result: { ...evaluation.result, passed: false, ...why } };
}

async function evaluateOne(
  check: Check,
  output: string | undefined,
  options: EvaluationOptions,
): Promise<Evaluation> {
  const before = historyOf(options.ledger, check);
  const run = (): Promise<Observation> =>
    runCheck(check, options.place, {
      logPath: output && options.logs?.outputs.pathOf(output),
      timeLimits: options.stopsHangs ? (before.timeLimits ?? FIRST_LIMITS) : undefined,
      wasRead: before.tests.length > 0,
    });
  const {
    observation: seen,
    value,
    noisy,
  } = check.metric ? await sampleMetric(run, before.noisy) : { observation: await run() };
  const context = options.changeContext(check);
  const update = updateHistory({ ...before, noisy }, seen.report, context);
  update.history.timeLimits = seen.timeLimits ?? before.timeLimits;
  update.history.wasStopped = seen.end !== "exited" || undefined;
  const result = judgeCheck(check, seen, update, value, { maxBytes: options.digestBytes, output });
  if (!before.start && update.history.start) update.history.start.passed = result.passed;
  return { ...update, check, seen, result };
}
