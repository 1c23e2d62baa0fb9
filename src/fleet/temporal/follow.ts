import { setTimeout as sleep } from "node:timers/promises";
import {
  type Client,
  defaultPayloadConverter,
  type WorkflowExecutionDescription,
  type WorkflowHandle,
  WorkflowNotFoundError,
} from "@temporalio/client";
import type { JobState } from "../../schema/batch/job.ts";
import { mostOf, type Spend } from "../../schema/batch/spend.ts";
import { codeOf, messageOf, UsageError } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";
import { STANDINGS_QUERY, type Standings } from "./plan.ts";

const POLL_MS = 1000;
const PATIENCE_MS = 10_000;
/** Temporal's state of an activity that waits for a worker. */
const SCHEDULED = 1;

type Pending = NonNullable<WorkflowExecutionDescription["raw"]["pendingActivities"]>[number];

export interface Following {
  /** Cancels the workflow, which pauses its jobs. */
  pausing: AbortSignal;
  onStandings(standings: Standings): void;
  onWarning(message: string): void;
}

/** Reports how the workflow's jobs stand until it has ended. It outlasts a server that is away. */
export async function follow(client: Client, handle: WorkflowHandle, following: Following): Promise<void> {
  const { pausing, onStandings, onWarning } = following;
  let known: { at?: string; standings: Standings } = { standings: [] };
  let isCancelled = false;
  let trouble: string | undefined;

  const look = async (): Promise<boolean> => {
    const { status, runId, historyLength, taskQueue, raw } = await handle.describe();
    if (status.name === "COMPLETED") known = { standings: await handle.result() };
    else if (status.name !== "RUNNING" && status.name !== "CONTINUED_AS_NEW") {
      onWarning(`The workflow ${handle.workflowId} is ${status.name.toLowerCase().replace("_", " ")}.`);
      return true;
    }
    if (status.name === "RUNNING" && pausing.aborted && !isCancelled) {
      await handle.cancel();
      isCancelled = true;
    }
    // Only a worker can answer the query, and the answer changes only with the history.
    const at = `${runId}/${historyLength}`;
    if (status.name === "RUNNING" && known.at !== at) {
      const standings = await handle.query<Standings>(STANDINGS_QUERY).catch(() => {
        throw new Error(`no worker answers on the task queue ${taskQueue}. Start one with: untildone worker`);
      });
      known = { at, standings };
    }
    const pending = new Map(raw.pendingActivities?.map((activity) => [activity.activityId, activity]));
    onStandings(known.standings.map(([run, standing]) => [run, refined(standing, pending.get(run))]));
    return status.name === "COMPLETED";
  };

  for (; ; await sleep(POLL_MS)) {
    try {
      if (await client.withDeadline(Date.now() + PATIENCE_MS, look)) return;
      trouble = undefined;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError)
        throw new UsageError(
          `The server has lost the workflow ${handle.workflowId}. Type the same command again.`,
        );
      // Our own disk, and not the server.
      if (/^E[A-Z]+$/.test(codeOf(error) ?? "")) throw error;
      const now = oneLine(messageOf(error), 200);
      if (now !== trouble) onWarning(`Waiting for Temporal: ${now}`);
      trouble = now;
    }
  }
}

/** To the workflow a job runs once it is queued. The server knows whether a worker has it, and its last heartbeat. */
function refined(standing: JobState, activity: Pending | undefined): JobState {
  if (standing.status !== "running") return standing;
  const [beat] = activity?.heartbeatDetails?.payloads ?? [];
  const spent = beat
    ? mostOf(standing.spent, defaultPayloadConverter.fromPayload<Spend>(beat))
    : standing.spent;
  if (activity?.state !== SCHEDULED) return { ...standing, spent };
  return { status: "waiting", spent, reason: activity.lastFailure?.message ?? undefined };
}
