import type { RunEvent } from "../events/event.ts";
import { type ActionsState, foldActions, NO_ACTIONS } from "./actions.ts";
import { type AgentState, foldAgent, NO_AGENT } from "./agent.ts";
import { type ApprovalsState, foldApprovals, NO_APPROVALS } from "./approvals.ts";
import { type DeliveryState, foldDelivery, NO_DELIVERY } from "./delivery.ts";
import { foldGoal, type GoalState, NO_GOAL } from "./goal.ts";
import { foldGuidance, type GuidanceState, NO_GUIDANCE } from "./guidance.ts";
import { foldHooks, type HooksState, NO_HOOKS } from "./hooks.ts";
import { foldLifecycle, type LifecycleState, NO_LIFECYCLE } from "./lifecycle.ts";
import { foldProgress, NO_PROGRESS, type ProgressState } from "./progress.ts";
import { foldPursuit, NO_PURSUIT, type PursuitState } from "./pursuit.ts";
import { foldReview, NO_REVIEW, type ReviewState } from "./review.ts";
import { foldServers, NO_SERVERS, type ServersState } from "./servers.ts";
import { foldSnapshots, NO_SNAPSHOTS, type SnapshotState } from "./snapshots.ts";
import { foldSpend, NO_SPEND, type SpendState } from "./spend.ts";
import { foldSteering, NO_STEERING, type SteeringState } from "./steering.ts";
import { foldTasks, NO_TASKS, type TasksState } from "./tasks.ts";
import { foldTestChanges, NO_TEST_CHANGES, type TestChangesState } from "./test-changes.ts";
import { foldThreads, NO_THREADS, type ThreadsState } from "./threads.ts";
import { foldVerification, NO_VERIFICATION, type VerificationState } from "./verification.ts";

/** The state of one line of work: a run, or one of its attempts. */
export type PartsState = ApprovalsState &
  LifecycleState &
  SpendState &
  ThreadsState &
  TasksState &
  HooksState &
  ServersState &
  SnapshotState &
  GoalState &
  GuidanceState &
  PursuitState &
  VerificationState &
  TestChangesState &
  ProgressState &
  ReviewState &
  SteeringState &
  DeliveryState &
  AgentState &
  ActionsState;

export const NO_PARTS: PartsState = {
  ...NO_LIFECYCLE,
  ...NO_APPROVALS,
  ...NO_SPEND,
  ...NO_THREADS,
  ...NO_TASKS,
  ...NO_HOOKS,
  ...NO_SERVERS,
  ...NO_SNAPSHOTS,
  ...NO_GOAL,
  ...NO_GUIDANCE,
  ...NO_PURSUIT,
  ...NO_VERIFICATION,
  ...NO_TEST_CHANGES,
  ...NO_PROGRESS,
  ...NO_REVIEW,
  ...NO_STEERING,
  ...NO_DELIVERY,
  ...NO_ACTIONS,
  ...NO_AGENT,
};

/** Each part names the parts that it reads, and returns what the event changes. */
export function foldParts<State extends PartsState>(state: State, event: RunEvent): State {
  return {
    ...state,
    seq: event.seq,
    time: event.time,
    ...foldLifecycle(state, event),
    ...foldApprovals(state, event),
    ...foldSpend(state, event),
    ...foldThreads(state, event),
    ...foldTasks(state, event),
    ...foldHooks(state, event),
    ...foldServers(state, event),
    ...foldSnapshots(state, event),
    ...foldGoal(state, event),
    ...foldGuidance(state, event),
    ...foldPursuit(state, event),
    ...foldVerification(state, event),
    ...foldTestChanges(state, event),
    ...foldProgress(state, event),
    ...foldActions(state, event),
    ...foldAgent(state, event),
    ...foldReview(state, event),
    ...foldSteering(state, event),
    ...foldDelivery(event),
  };
}
