import { ApplicationFailure, Context } from "@temporalio/activity";
import type { JobPool } from "../../client/job/pool.ts";
import type { Ending, Job, JobState } from "../../schema/batch/job.ts";
import { mostOf, type Spend } from "../../schema/batch/spend.ts";
import { refuseNewer } from "../../schema/batch/versioned.ts";
import { messageOf } from "../../util/errors.ts";
import { oneLine, shellWord } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import { type Assignment, stateRefOf } from "./plan.ts";

const BEAT_MS = 1000;
const REASON_LENGTH = 200;
const PLAIN_REASONS: Record<Ending["status"], string> = {
  done: "The goal is met.",
  blocked: "A person is needed.",
  stalled: "The checks stopped improving.",
  exhausted: "The budget ran out.",
  paused: "The run was paused.",
  failed: "The run failed.",
};

export interface JobHooks {
  /** Aborts when the worker is told to stop. */
  stopping: AbortSignal;
  onChange(job: Job, standing: Pick<JobState, "status" | "reason">): void;
}

/** One attempt at a job. What it throws, Temporal tries again on any worker. */
export async function runJob(
  { v, remote, ...order }: Assignment,
  pool: JobPool,
  { stopping, onChange }: JobHooks,
): Promise<Ending> {
  const context = Context.current();
  const { info, cancellationSignal } = context;
  const { job } = order;
  // The last heartbeat of an attempt that died holds what it spent after its last push.
  let spent = mostOf(order.spent, (info.heartbeatDetails as Spend | undefined) ?? order.spent);
  const beating = setInterval(() => context.heartbeat(spent), BEAT_MS);
  try {
    refuseNewer(v, "The job");
    onChange(job, { status: "running" });
    // By the server's clock, so that it also orders the attempts of different workflows.
    const remoteState = { remote, ref: stateRefOf(job), turn: info.currentAttemptScheduledTimestampMs };
    const ending = await pool.attempt({ ...order, spent, remoteState }, cancellationSignal, (now) => {
      spent = now;
      context.heartbeat(spent);
    });
    const isLeaving = stopping.aborted || cancellationSignal.aborted;
    if (ending.status === "paused" && isLeaving && !context.cancellationDetails?.cancelRequested)
      throw new Error("Its worker has left it to another.");
    onChange(job, ending);
    return { ...ending, reason: ending.reason && forHistory(ending, job, remote) };
  } catch (error) {
    onChange(job, { status: "waiting", reason: messageOf(error) });
    const message = oneLine(maskSecrets(messageOf(error)), REASON_LENGTH);
    throw ApplicationFailure.create({ message, details: [spent] });
  } finally {
    clearInterval(beating);
  }
}

/** Once the model has replied, a reason can quote it, an agent or a hook. The whole of it is on the state remote. */
function forHistory({ status, reason = "", spent }: Ending, job: Job, remote: string): string {
  const [first = ""] = spent.steps > 0 ? [PLAIN_REASONS[status]] : reason.split("\n");
  const read = `git fetch ${shellWord(remote)} ${stateRefOf(job)} && git log -1 FETCH_HEAD`;
  return `${oneLine(first, REASON_LENGTH)}\nFor all of it: ${read}`;
}
