import type { Outcome } from "./events/lifecycle.ts";
import type { CheckResult } from "./events/verification.ts";
import { awaited } from "./fold/approvals.ts";
import type { Attempt } from "./fold/attempts.ts";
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

export const UNDONE = "The work was undone: the files are as they were at the start.";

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
    ...(state.pullRequest && { pull_request: state.pullRequest.url }),
    ...(state.isUndone && { undone: true }),
    kind: state.kind,
    workspace: state.workspace,
    objective: state.goal?.objective ?? state.said[0],
    model: state.model?.name,
    started: state.started,
    updated: state.time,
    checks: state.latest?.results.map(({ digest, ...result }) => result) ?? [],
    ...(state.attempts.length > 0 && {
      attempts: state.attempts.map((attempt) => attemptReport(state, attempt)),
    }),
    plan: state.plan,
    refused: state.refusals,
    budget: state.budget,
    spent: state.spent,
  };
}

export interface AttemptReport extends Pick<Attempt, "spent"> {
  attempt: number;
  worker: string;
  /** Its outcome, or else `working`. */
  status: string;
  reason?: string;
  /** Whether the run went on with its work. */
  kept: boolean;
  checks: Omit<CheckResult, "digest">[];
}

export function attemptReport(
  { keptAttempt }: RunState,
  { number, name, end, latest, spent }: Attempt,
): AttemptReport {
  return {
    attempt: number,
    worker: name,
    status: end?.outcome ?? "working",
    reason: end?.reason,
    kept: number === keptAttempt,
    checks: latest?.results.map(({ digest, ...result }) => result) ?? [],
    spent,
  };
}
