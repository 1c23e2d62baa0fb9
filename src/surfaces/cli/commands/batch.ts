import { checkGoal, localCheck } from "../../../client/job/check.ts";
import { Batch, type BatchRequest } from "../../../fleet/batch.ts";
import { runLocally } from "../../../fleet/local.ts";
import { withPeers } from "../../../fleet/temporal/server.ts";
import { Count } from "../../../util/quantities.ts";
import { validate } from "../../../util/validate.ts";
import { readFlags } from "../../flags/read.ts";
import type { Invocation } from "../action.ts";
import { BatchDisplay } from "../batch/display.ts";
import {
  type FleetFlags,
  heartbeatFrom,
  refuseFleetFlags,
  serverFrom,
  stateRemoteFrom,
} from "../batch/fleet-flags.ts";
import { pausingOnSignals } from "../batch/signals.ts";
import { EXIT_CODES } from "../exit-codes.ts";

type Flags = FleetFlags & { jobs?: string; fresh?: boolean; merge?: string };

/** Where a batch's jobs are run. */
interface Executor extends Pick<BatchRequest, "temporal" | "check"> {
  run(batch: Batch, display: BatchDisplay, parallel?: number): Promise<void>;
}

export async function batch({ here, args: [file = ""], flags }: Invocation<Flags>): Promise<number> {
  const parallel = validate(Count.optional(), flags.jobs, () => "--jobs");
  const { settings, overrides } = readFlags({ ...flags });
  const { run, ...executor } = flags.temporal === undefined ? thisMachine(flags) : await fleet(here, flags);
  const budget = overrides.budget ?? {};
  const batch = await Batch.open({
    here,
    file,
    settings,
    budget,
    fresh: flags.fresh === true,
    merge: flags.merge,
    ...executor,
  });
  const display = new BatchDisplay(batch, flags.json === true);
  try {
    await run(batch, display, parallel);
    batch.end();
  } finally {
    display.close();
    batch.close();
  }
  const { status } = batch.view();
  return status === "running" || status === "crashed" ? EXIT_CODES.failed : EXIT_CODES[status];
}

function thisMachine(flags: Flags): Executor {
  refuseFleetFlags(flags);
  return {
    check: localCheck(),
    run(batch, display, parallel) {
      batch.begin();
      display.open();
      return runLocally(batch, {
        parallel,
        pausing: pausingOnSignals(display.warn),
        onWarning: display.warn,
      });
    },
  };
}

async function fleet(here: string, flags: Flags): Promise<Executor> {
  const server = serverFrom(here, flags);
  const { runOnTemporal } = await withPeers("batch", () => import("../../../fleet/temporal/submit.ts"));
  const terms = {
    server,
    heartbeatSeconds: heartbeatFrom(flags),
    remote: await stateRemoteFrom(here, flags),
  };
  return {
    temporal: { address: server.address, namespace: server.namespace, remote: terms.remote },
    check: checkGoal,
    run: (batch, display, parallel) =>
      runOnTemporal(batch, {
        ...terms,
        parallel,
        pausing: pausingOnSignals(display.warn),
        onBegin: () => display.open(),
        onWarning: display.warn,
      }),
  };
}
