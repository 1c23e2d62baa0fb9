import { type Order, type Report, startRole } from "../run/supervisor/roles.ts";
import type { Request } from "../schema/request.ts";
import { RunFolder } from "../store/run-folder.ts";
import { UsageError } from "../util/errors.ts";

export type Terms = Omit<Extract<Request, { kind: "resume" }>, "kind">;

type Attendance = Pick<Order, "attended">;

/** Starts a run in the background, under a supervisor. Gives its id, or throws why it could not start. */
export async function start(
  request: Exclude<Request, { kind: "resume" }>,
  attendance: Attendance = {},
): Promise<string> {
  const run = RunFolder.newId();
  await detach({ run, request, ...attendance });
  return run;
}

/** Goes on with a run in the background, under a supervisor. */
export function resume(
  run: string,
  terms: Terms = { settings: {}, overrides: {} },
  attendance: Attendance = {},
): Promise<void> {
  return detach({ run, request: { kind: "resume", ...terms }, ...attendance });
}

/** Like `resume`, but refuses a run that has been given an ending, however lately. */
export function revive(run: string): Promise<void> {
  return detach({ run, request: { kind: "resume", settings: {}, overrides: {} }, onlyIfCrashed: true });
}

async function detach(order: Order): Promise<void> {
  const supervisor = startRole("supervise", order);
  try {
    const report = await new Promise<Report>((resolve, reject) => {
      supervisor.once("message", resolve).once("error", reject);
      supervisor.once("disconnect", () =>
        resolve({ type: "refused", reason: "The supervisor died at its start." }),
      );
    });
    if (report.type === "refused") throw new UsageError(report.reason);
  } finally {
    if (supervisor.connected) supervisor.disconnect();
    supervisor.unref();
  }
}
