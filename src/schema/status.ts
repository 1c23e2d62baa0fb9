import type { Outcome } from "./events/lifecycle.ts";
import { awaited } from "./fold/approvals.ts";
import type { RunState } from "./fold/state.ts";

export type Status = Outcome | "running" | "waiting" | "crashed";

export interface Observed {
  state: RunState;
  status: Status;
  /** Its process has died, and its supervisor is about to start another. */
  restarting?: true;
}

/** Of a run that has not crashed. */
export function statusOf(state: RunState): Status {
  return state.ending?.outcome ?? (waitOf(state) ? "waiting" : "running");
}

/** What a run waits for: a provider, or the user's approval. */
export function waitOf(state: RunState): RunState["waiting"] {
  const question = awaited(state);
  return question
    ? { until: question.until, reason: `It needs approval to ${question.subject}` }
    : state.waiting;
}

/** What `status --json` prints. */
export function statusReport({ state, status, restarting }: Observed): Record<string, unknown> {
  const hasProcess = (status === "running" || status === "waiting") && !restarting;
  return {
    run: state.id,
    status,
    ...(hasProcess && { pid: state.pid, phase: state.phase, waiting: waitOf(state) }),
    ...(restarting && { restarting }),
    ...(state.isCleared && { cleared: true }),
    ...(state.ending && { reason: state.ending.reason, next: state.ending.next }),
    kind: state.kind,
    workspace: state.workspace,
    objective: state.goal?.objective ?? state.said[0],
    model: state.model?.name,
    started: state.started,
    updated: state.time,
    checks: state.latest?.results.map(({ digest, ...result }) => result) ?? [],
    plan: state.plan,
    refused: state.refusals,
    budget: state.budget,
    spent: state.spent,
  };
}
