import type { Outcome, Phase } from "../../schema/events/lifecycle.ts";
import { awaited, type Question, unanswered } from "../../schema/fold/approvals.ts";
import { LIMITS, type Limit } from "../../schema/fold/budget.ts";
import type { View } from "./view.ts";

export type MachineState = Phase | "attempts" | "waiting" | Outcome;

export interface Passing {
  /** Checks are counted where none names its tests. */
  measure: "tests" | "checks";
  passed: number;
  total: number;
  /** How many passed at each verdict, oldest first. */
  history: number[];
  /** Since the verdict before. */
  change: number;
}

export interface Gauge {
  limit: Limit;
  /** From 0 to 1. */
  share: number;
  used: string;
  total: string;
}

/** Where the machine is, as far as the journal tells. Only the runtime's `status` knows of a crash. */
export function stateOf({ run }: View): MachineState {
  return run.ending?.outcome ?? (run.waiting || awaited(run) ? "waiting" : run.race ? "attempts" : run.phase);
}

/** Undefined before the baseline, and in a conversation. */
export function passingOf({ series }: View): Passing | undefined {
  for (const measure of ["tests", "checks"] as const) {
    const { points = [], target: total = 0 } = series.find((one) => one.measure === measure) ?? {};
    const history = points.map(({ value }) => value);
    const passed = history.at(-1) ?? 0;
    if (total > 0) return { measure, passed, total, history, change: passed - (history.at(-2) ?? passed) };
  }
  return undefined;
}

/** One for each limit that the run has. */
export function gaugesOf({ run: { budget, spent } }: View): Gauge[] {
  return (Object.keys(LIMITS) as Limit[]).flatMap((limit) => {
    const { used, format } = LIMITS[limit];
    const total = budget[limit];
    if (total === undefined) return [];
    const share = total > 0 ? Math.min(used(spent) / total, 1) : 1;
    return { limit, share, used: format(used(spent)), total: format(total) };
  });
}

/** The approvals that can still be given. The one that holds the run up is `waiting`, and comes first. */
export function approvalsOf({ run }: Pick<View, "run">): Question[] {
  const open = run.ending?.outcome === "done" ? [] : unanswered(run);
  return open.toSorted((a, b) => Number(b.status === "waiting") - Number(a.status === "waiting"));
}
