import type { CheckResult } from "../schema/events/verification.ts";
import type { Check } from "../schema/goal/goal.ts";
import type { Outputs } from "../store/outputs.ts";
import { judgeCheck } from "./judge-check.ts";
import { type Ledger, rollOf } from "./ledger.ts";
import { sampleMetric } from "./metric.ts";
import { type Circumstances, callRoll, type RollCall } from "./roll.ts";
import { type Observation, type Place, runCheck } from "./run-check.ts";

/** One sitting of some checks: where, against what record, and how much of it the model may see. */
export interface Sitting {
  place: Place;
  ledger: Ledger;
  circumstances(check: Check): Circumstances;
  digestBytes: number;
  /** Where outputs are stored for the model to read, under ids that start with `prefix`. */
  logs?: { outputs: Outputs; prefix: string };
}

export interface Examined extends RollCall {
  check: Check;
  result: CheckResult;
  seen: Observation;
}

/** Runs the checks one after another, in the order given. */
export async function examine(checks: readonly Check[], sitting: Sitting): Promise<Examined[]> {
  const examined: Examined[] = [];
  for (const [index, check] of checks.entries()) {
    const output = sitting.logs && !check.hidden ? `${sitting.logs.prefix}-${index + 1}` : undefined;
    examined.push(await examineOne(check, output, sitting));
  }
  return examined;
}

/** The ledger once these checks have been called on `tree`. */
export function ledgerAfter(before: Ledger, examined: readonly Examined[], tree: string): Ledger {
  return {
    tree,
    rolls: { ...before.rolls, ...Object.fromEntries(examined.map(({ check, roll }) => [check.name, roll])) },
  };
}

/** The same check, failed for a reason beyond its own output. A hidden one still shows nothing. */
export function failed(examined: Examined, summary: string, digest: string): Examined {
  const why = examined.check.hidden ? { summary: "failed" } : { summary, digest };
  return { ...examined, result: { ...examined.result, passed: false, ...why } };
}

async function examineOne(check: Check, output: string | undefined, sitting: Sitting): Promise<Examined> {
  const before = rollOf(sitting.ledger, check);
  const run = (): Promise<Observation> =>
    runCheck(check, sitting.place, { logPath: output && sitting.logs?.outputs.pathOf(output) });
  const {
    observation: seen,
    value,
    noisy,
  } = check.metric ? await sampleMetric(run, before.noisy) : { observation: await run() };
  const call = callRoll({ ...before, noisy }, seen.report, sitting.circumstances(check));
  return {
    ...call,
    check,
    seen,
    result: judgeCheck(check, seen, call, value, { maxBytes: sitting.digestBytes, output }),
  };
}
