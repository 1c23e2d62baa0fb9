import { JOBS_AT_ONCE } from "../../../client/job/pool.ts";
import { withPeers } from "../../../fleet/temporal/server.ts";
import { plural } from "../../../util/format.ts";
import { Count } from "../../../util/quantities.ts";
import { validate } from "../../../util/validate.ts";
import { line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { type FleetFlags, serverFrom } from "../batch/fleet-flags.ts";
import { pausingOnSignals } from "../batch/signals.ts";
import { changeOf } from "../batch/table.ts";
import { print } from "../print.ts";

export async function worker({ here, flags }: Invocation<FleetFlags & { jobs?: string }>): Promise<void> {
  const slots = validate(Count.optional(), flags.jobs, () => "--jobs") ?? JOBS_AT_ONCE;
  const server = serverFrom(here, flags);
  const { work } = await withPeers("worker", () => import("../../../fleet/temporal/worker.ts"));
  const ready = `Taking up to ${plural(slots, "job")} at once from ${server.taskQueue} at ${server.address}.`;
  const onWarning = (message: string): void => print([line(message, "warning")], process.stderr);
  await work(server, {
    slots,
    stopping: pausingOnSignals(onWarning),
    onReady: () => print([line(ready, "strong")]),
    onChange: ({ name, run }, { status, reason }) => print([changeOf({ name, run, status, reason })]),
    onWarning,
  });
}
