import type { RunState } from "../events/fold/state.ts";
import type { Outcome } from "../events/lifecycle.ts";
import { loadRun } from "../store/checkpoint.ts";
import { isLocked } from "../store/lock.ts";
import type { RunFolder } from "../store/run-folder.ts";

export type Status = Outcome | "running" | "waiting" | "crashed";

export interface Observed {
  state: RunState;
  status: Status;
}

/** A run as it stands, seen from any process. */
export function observe(folder: RunFolder): Observed {
  // Asked on both sides of the read, so that a run which starts or ends meanwhile is not taken for crashed.
  const wasLive = isLocked(folder.lock);
  const { state } = loadRun(folder);
  return { state, status: state.ending || wasLive || isLocked(folder.lock) ? statusOf(state) : "crashed" };
}

/** Of a run that has not crashed. */
export function statusOf({ ending, waiting }: RunState): Status {
  return ending?.outcome ?? (waiting ? "waiting" : "running");
}

/** What `status --json` prints. */
export function statusReport({ state, status }: Observed): Record<string, unknown> {
  const isLive = status === "running" || status === "waiting";
  return {
    run: state.id,
    status,
    ...(isLive && { pid: state.pid, phase: state.phase, waiting: state.waiting }),
    ...(state.ending && { reason: state.ending.reason, next: state.ending.next }),
    kind: state.kind,
    workspace: state.workspace,
    objective: state.goal?.objective ?? state.said[0],
    model: state.model?.name,
    started: state.started,
    updated: state.time,
    checks: state.latest?.results.map(({ digest, ...result }) => result) ?? [],
    plan: state.plan,
    budget: state.budget,
    spent: state.spent,
  };
}
