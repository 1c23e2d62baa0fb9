import { type Client, WorkflowNotFoundError } from "@temporalio/client";
import { mostOf } from "../../schema/batch/spend.ts";
import { BATCH_VERSION } from "../../schema/batch/versioned.ts";
import { UsageError } from "../../util/errors.ts";
import { idOf } from "../../util/id.ts";
import { maskSecrets, masksIn } from "../../util/masking.ts";
import type { Batch } from "../batch.ts";
import { stateOf } from "../rules/states.ts";
import { connect } from "./connect.ts";
import { type Following, follow } from "./follow.ts";
import { type Plan, type Standings, WORKFLOW } from "./plan.ts";
import { refusalOf, type Server } from "./server.ts";

/** Temporal takes a payload of 2 MB, and the standings of all jobs must fit beside the plan. */
const LARGEST = { plan: 2e6, standing: 600 };
/** Temporal lets a workflow have 2,000 activities pending. Those that start together go in one message, of 4 MB. */
const AT_ONCE = { jobs: 1000, bytes: 3e6 };

export interface Submission extends Omit<Following, "onStandings"> {
  server: Server;
  remote: string;
  heartbeatSeconds: number;
  parallel?: number;
  /** Comes once, before the first change to a job. */
  onBegin(): void;
}

/** Runs the batch as a workflow, or follows the one that an earlier command started, until that has ended. */
export async function runOnTemporal(batch: Batch, submission: Submission): Promise<void> {
  const { server, onBegin } = submission;
  refuseSecrets(batch);
  // What a workflow cannot be given while it runs. Where a job starts was settled when it was submitted.
  const { jobs, standings, retired, ...terms } = planOf(batch, submission);
  const memo = { terms: idOf([terms, server.taskQueue, jobs.map(({ start, ...job }) => job)]) };
  const workflowId = workflowIdOf(batch.record);
  const client = await connect(server);
  try {
    const isJoining = await finishEarlier(client, batch, memo.terms, submission);
    batch.begin();
    if (!isJoining) {
      const options = { workflowId, taskQueue: server.taskQueue, args: [planOf(batch, submission)], memo };
      await client.workflow.start(WORKFLOW, options).catch((error) => {
        throw refusalOf(server, error);
      });
    }
    onBegin();
    const onStandings = (standings: Standings): void => absorb(batch, standings);
    await follow(client, client.workflow.getHandle(workflowId), { ...submission, onStandings });
    // A workflow that was terminated leaves some as running.
    for (const [name, { status, spent }] of batch.states)
      if (status === "running") batch.set(name, { status: "paused", spent });
  } finally {
    await client.connection.close();
  }
}

/** A job goes into the workflow's history as it is, and a shell may have put a key into a flag. */
function refuseSecrets({ jobs }: Batch): void {
  for (const { name, goal, overrides, settings } of jobs) {
    const text = JSON.stringify([goal, overrides, settings]);
    const masked = maskSecrets(text);
    if (masked === text) continue;
    throw new UsageError(
      `The goal, checks or flags of ${name} hold ${masksIn(masked)[0]}, which Temporal would store. Name its variable instead, and set that on the workers.`,
    );
  }
}

/** Learns how the last start ended, and pauses it first if it runs on other terms. True if it runs on these. */
async function finishEarlier(
  client: Client,
  batch: Batch,
  terms: string,
  { onWarning }: Submission,
): Promise<boolean> {
  const { earlier, record } = batch;
  if (!earlier?.temporal || earlier.ended) return false;
  const handle = client.workflow.getHandle(workflowIdOf(earlier));
  const found = await handle.describe().catch((error) => {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  });
  if (!found) return false;
  if (found.status.name === "RUNNING") {
    if (found.memo?.terms === terms && !found.raw.workflowExtendedInfo?.cancelRequested) return true;
    onWarning("The batch is still running as it was last started. Pausing that first.");
  }
  await follow(client, handle, {
    pausing: AbortSignal.abort(),
    onStandings: (standings) => earlier.seed === record.seed && absorb(batch, standings),
    onWarning,
  });
  return false;
}

function absorb(batch: Batch, standings: Standings): void {
  for (const [run, { share, ...standing }] of standings) {
    const before = stateOf(batch.byRun, run);
    const now = { ...standing, spent: mostOf(standing.spent, before.spent) };
    if (JSON.stringify(now) !== JSON.stringify(before)) batch.setRun(run, now);
  }
}

function planOf(batch: Batch, { remote, heartbeatSeconds, parallel = AT_ONCE.jobs }: Submission): Plan {
  const places = new Map<string, number>();
  const goals: Plan["goals"] = [];
  const jobs = batch.jobs.map(({ goal, ...job }) => {
    const place = places.get(idOf(goal)) ?? goals.push(goal) - 1;
    places.set(idOf(goal), place);
    return { ...job, goal: place };
  });
  const bytes = sizeOf([jobs, goals]) + jobs.length * LARGEST.standing;
  if (bytes > LARGEST.plan) {
    const parts = Math.ceil(bytes / LARGEST.plan);
    throw new UsageError(`The batch is too large for one Temporal workflow. Split it into ${parts} files.`);
  }
  const largest = Math.max(...batch.jobs.map(sizeOf)) + LARGEST.standing;
  return {
    v: BATCH_VERSION,
    ...batch.terms(Math.min(parallel, AT_ONCE.jobs, Math.floor(AT_ONCE.bytes / largest))),
    jobs,
    goals,
    standings: jobs.flatMap(
      ({ run }): Standings => (batch.byRun.has(run) ? [[run, stateOf(batch.byRun, run)]] : []),
    ),
    remote,
    heartbeatSeconds,
  };
}

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function workflowIdOf({ seed }: { seed: string }): string {
  return `untildone-${seed}`;
}
