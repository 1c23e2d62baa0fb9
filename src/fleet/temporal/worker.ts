import { fileURLToPath } from "node:url";
import {
  DefaultLogger,
  makeTelemetryFilterString,
  NativeConnection,
  Runtime,
  Worker,
} from "@temporalio/worker";
import { clearLeftovers } from "../../client/job/leftovers.ts";
import { JobPool } from "../../client/job/pool.ts";
import { type JobHooks, runJob } from "./activity.ts";
import { connect } from "./connect.ts";
import type { Assignment } from "./plan.ts";
import { loginOf, refusalOf, type Server } from "./server.ts";

/** Built from `workflow.ts`. The worker bundles it with the SDK that is installed, since the two must match. */
const WORKFLOWS = fileURLToPath(new URL("workflow.js", import.meta.url));

export interface WorkerOptions extends JobHooks {
  /** How many jobs run at once. */
  slots: number;
  onReady(): void;
  onWarning(message: string): void;
}

/** Takes jobs until `stopping` aborts. Those that run then are paused, pushed and left to other workers. */
export async function work(server: Server, options: WorkerOptions): Promise<void> {
  await (await connect(server)).connection.close();
  await clearLeftovers();
  Runtime.install({
    shutdownSignals: [],
    // A failed attempt is logged by the activity, in our words.
    logger: new DefaultLogger("WARN", ({ message, meta }) => meta?.activityId || options.onWarning(message)),
    telemetryOptions: { logging: { filter: makeTelemetryFilterString({ core: "WARN" }), forward: {} } },
  });
  const connection = await NativeConnection.connect(loginOf(server)).catch((error) => {
    throw refusalOf(server, error);
  });
  const pool = new JobPool();
  try {
    const worker = await Worker.create({
      connection,
      namespace: server.namespace,
      taskQueue: server.taskQueue,
      workflowsPath: WORKFLOWS,
      activities: { job: (assignment: Assignment) => runJob(assignment, pool, options) },
      maxConcurrentActivityTaskExecutions: options.slots,
      // A heartbeat carries the spend out, and a cancellation in.
      maxHeartbeatThrottleInterval: "3 seconds",
      stickyQueueScheduleToStartTimeout: "3 seconds",
    });
    options.onReady();
    await worker.runUntil(abortOf(options.stopping));
  } finally {
    await Promise.all([pool.close(), connection.close()]);
  }
}

function abortOf(signal: AbortSignal): Promise<unknown> {
  return signal.aborted
    ? Promise.resolve()
    : new Promise((resolve) => signal.addEventListener("abort", resolve));
}
