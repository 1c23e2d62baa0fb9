import type { JobMessage, Order } from "../../schema/batch/job.ts";
import { messageOf } from "../../util/errors.ts";
import { learnSecrets, maskSecrets } from "../../util/masking.ts";
import { Attempt } from "./attempt.ts";
import type { WriteReport } from "./result.ts";

const BEAT_MS = 1000;

/** The process that `pool.ts` starts. It carries out one order at a time, until it is told to leave. */
export function serveJob(writeReport: WriteReport): void {
  let pause = new AbortController();
  learnSecrets(process.env);
  setInterval(() => tell("alive"), BEAT_MS).unref();
  process.on("disconnect", () => pause.abort("Paused, because the process that started the job has gone."));
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => pause.abort(`Paused by ${signal}.`));
  process.on("message", (message: Order | "pause" | "leave") => {
    if (message === "leave") return process.disconnect();
    if (message === "pause") return pause.abort("The batch was paused.");
    pause = new AbortController();
    if (process.connected) void attemptJob(message, pause.signal, writeReport).then(tell);
  });
}

function attemptJob(order: Order, pausing: AbortSignal, writeReport: WriteReport): Promise<JobMessage> {
  return new Attempt(order, pausing, (spent) => tell({ spent }), writeReport).run().then(
    (ending) => ({ ending: { ...ending, reason: ending.reason && maskSecrets(ending.reason) } }),
    (error) => ({ trouble: maskSecrets(messageOf(error)) }),
  );
}

/** The parent may have gone, and then nobody needs to know. */
function tell(message: JobMessage | "alive"): void {
  process.send?.(message, undefined, undefined, () => {});
}
