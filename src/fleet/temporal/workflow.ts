// Runs in Temporal's sandbox, and is replayed: it imports only the pure rules.

import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  continueAsNew,
  defineQuery,
  scheduleActivity,
  setHandler,
  TimeoutFailure,
  workflowInfo,
} from "@temporalio/workflow";
import type { Ending, JobState } from "../../schema/batch/job.ts";
import { mostOf, type Spend } from "../../schema/batch/spend.ts";
import { refuseNewer } from "../../schema/batch/versioned.ts";
import { drive } from "../rules/drive.ts";
import { type JobStates, resultsFor, stateOf } from "../rules/states.ts";
import { type Assignment, type Plan, STANDINGS_QUERY, type Standings } from "./plan.ts";

/** Temporal ends a workflow at 51,200 events or 50 MB. What is left is for the jobs that still run. */
const LONGEST = { events: 40_000, bytes: 35e6 };
const RETRY = { maximumAttempts: 20, maximumInterval: "5 minutes" } as const;

export async function untildoneBatch(plan: Plan): Promise<Standings> {
  // Fails only this worker's try at the workflow, and leaves it to a newer worker.
  refuseNewer(plan.v, "The workflow");
  const byRun = new Map(plan.standings);
  const states = new Map(plan.jobs.map(({ name, run }) => [name, stateOf(byRun, run)]));
  const standings = (): Standings => plan.jobs.map(({ name, run }) => [run, stateOf(states, name)]);
  setHandler(defineQuery<Standings>(STANDINGS_QUERY), standings);

  const scope = CancellationScope.current();
  await drive(plan, states, {
    attempt: (job, standing) => attempt(plan, job.name, standing, states),
    record: (name, standing) => states.set(name, standing),
    isStopping: () => scope.consideredCancelled || isLong(),
  });
  if (!scope.consideredCancelled && isLong()) await continueAsNew({ ...plan, standings: standings() });
  return standings();
}

async function attempt(
  plan: Plan,
  name: string,
  { share = {}, spent }: JobState,
  states: JobStates,
): Promise<Ending> {
  const listed = plan.jobs.find((job) => job.name === name);
  const goal = listed && plan.goals[listed.goal];
  if (!listed || !goal) throw ApplicationFailure.nonRetryable(`The workflow has no job ${name}.`);
  const job = { ...listed, goal };
  const scope = CancellationScope.current();
  const assignment: Assignment = {
    v: plan.v,
    job,
    share,
    spent,
    results: resultsFor(job, states),
    remote: plan.remote,
  };
  try {
    return await scheduleActivity<Ending>("job", [assignment], {
      activityId: job.run,
      summary: name,
      // The run's own budget is the limit, and it may wait for days on a provider.
      startToCloseTimeout: "30 days",
      heartbeatTimeout: plan.heartbeatSeconds * 1000,
      cancellationType: "WAIT_CANCELLATION_COMPLETED",
      retry: RETRY,
    });
  } catch (error) {
    if (!(error instanceof ActivityFailure)) throw error;
    const known = mostOf(spent, lastSpentIn(error.cause) ?? spent);
    if (scope.consideredCancelled) return { status: "paused", spent: known };
    return {
      status: "failed",
      spent: known,
      reason: `No attempt came to an end. The last: ${error.cause?.message}`,
    };
  }
}

function lastSpentIn(failure: unknown): Spend | undefined {
  if (failure instanceof TimeoutFailure) return failure.lastHeartbeatDetails as Spend | undefined;
  return failure instanceof ApplicationFailure ? (failure.details?.[0] as Spend | undefined) : undefined;
}

function isLong(): boolean {
  const { historyLength, historySize } = workflowInfo();
  return historyLength > LONGEST.events || historySize > LONGEST.bytes;
}
