import { resultBytes } from "../../agent/context/size.ts";
import { changeContextOf } from "../../checks/change-context.ts";
import { type Copy, makeCopy, type StartingState } from "../../checks/copy/copy.ts";
import { type Evaluation, evaluate, ledgerAfter } from "../../checks/evaluate.ts";
import { type Ledger, loadLedger } from "../../checks/ledger.ts";
import type { Place } from "../../checks/run-check.ts";
import { isAcceptable } from "../../machine/conditions.ts";
import type { CheckResult, Verdict } from "../../schema/events/verification.ts";
import type { Recorder, RunState } from "../../schema/fold/state.ts";
import { resultOf } from "../../schema/fold/verification.ts";
import type { Check } from "../../schema/goal/goal.ts";
import { Evidence } from "../../store/evidence.ts";
import type { RunContext } from "../context.ts";
import { withinBudget } from "./overtime.ts";
import { protectionOf } from "./protect.ts";

const MAX_DIGEST_BYTES = 6000;
const FLAKY_NAMED = 20;

export interface CheckRun {
  evaluations: Evaluation[];
  ledger: Ledger;
}

interface Terms {
  checks: readonly Check[];
  tree: string;
  place: Place;
  /** What the results are held against, and whether it is of these same files. */
  ledger: Ledger;
  sameTree: boolean;
}

/** Runs checks for a run, quickest first, and names any test that turns out to be flaky. */
export async function runChecks(
  run: RunContext,
  { checks, tree, place, ledger, sameTree }: Terms,
): Promise<CheckRun> {
  const { journal, snapshots, outputs } = run;
  const { state } = journal;
  const seconds = ({ name }: Check): number => resultOf(state.latest, name)?.seconds ?? 0;
  const evaluations = await run.tracker.during(place.cwd === run.workspace ? "check" : "unknown", async () =>
    evaluate(
      checks.toSorted((a, b) => seconds(a) - seconds(b)).map((check) => withinBudget(run, check)),
      {
        place,
        ledger,
        changeContext: await changeContextOf(state, {
          snapshots,
          protection: await protectionOf(run),
          tree,
          since: ledger.tree ?? state.latest?.tree ?? null,
          sameTree,
        }),
        stopsHangs: true,
        digestBytes: Math.min(MAX_DIGEST_BYTES, resultBytes(state, Math.min(checks.length, 4))),
        logs: { outputs, prefix: `${state.seq}${place.cwd === run.workspace ? "" : "c"}` },
      },
    ),
  );
  for (const { check, newlyFlaky } of evaluations) nameFlaky(journal, check, newlyFlaky);
  return { evaluations, ledger: ledgerAfter(ledger, evaluations, tree) };
}

export function nameFlaky(recorder: Recorder, { name, hidden }: Check, ids: readonly string[]): void {
  if (ids.length > 0 && !hidden)
    recorder.record({ type: "flaky.found", check: name, tests: ids.slice(0, FLAKY_NAMED) });
}

export function inPlace({ workspace, shell, supplied }: RunContext, signal: AbortSignal): Place {
  return { cwd: workspace, env: {}, shell, functions: supplied.functions ?? {}, signal };
}

/** Does `work` in a fresh copy of `tree`, which is then thrown away. */
export function inCopy<T>(
  run: RunContext,
  tree: string,
  signal: AbortSignal,
  work: (place: Place, copy: Copy) => Promise<T>,
): Promise<T> {
  // The model's code runs there, and without a sandbox it can reach the workspace.
  return run.tracker.during("unknown", () => withCopy(run, tree, signal, work));
}

async function withCopy<T>(
  run: RunContext,
  tree: string,
  signal: AbortSignal,
  work: (place: Place, copy: Copy) => Promise<T>,
): Promise<T> {
  const { journal, workspace, snapshots, shell } = run;
  const { goal } = journal.state;
  const start = startingStateOf(run);
  const copy = await makeCopy({ workspace, snapshots, tree, start, setup: goal?.setup, shell, signal });
  try {
    signal.throwIfAborted();
    return await work({ ...inPlace(run, signal), cwd: copy.path, env: copy.env }, copy);
  } finally {
    await copy.dispose();
  }
}

export function startingStateOf({ journal }: RunContext): StartingState {
  const { survey } = journal.state;
  if (survey === null) throw new Error("A copy was asked for before the start was surveyed.");
  return new Evidence(journal.folder).get<StartingState>(survey);
}

export function ledgerOf({ journal }: RunContext): Ledger {
  return loadLedger(new Evidence(journal.folder), journal.state.ledger);
}

export function checksOf({ goal }: RunState, kind: "visible" | "hidden"): Check[] {
  return (goal?.checks ?? []).filter(({ hidden = false }) => hidden === (kind === "hidden"));
}

/** Stores the ledger, and gives a result for every check of the goal, in the goal's order. */
export function verdictFrom(
  { journal }: RunContext,
  { evaluations, ledger }: CheckRun,
  tree: string,
): Verdict {
  const { state } = journal;
  const results = (state.goal?.checks ?? []).map(
    ({ name }) => evaluations.find(({ check }) => check.name === name)?.result ?? waiting(name),
  );
  return {
    tree,
    results,
    passed: results.every((result) => isAcceptable(state, result)),
    ledger: new Evidence(journal.folder).put(ledger),
  };
}

function waiting(name: string): CheckResult {
  return {
    name,
    passed: false,
    exit_code: null,
    seconds: 0,
    summary: "hidden; runs once the others pass",
    digest: "",
    hidden: "waiting",
  };
}
