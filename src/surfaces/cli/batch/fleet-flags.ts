import { resolve } from "node:path";
import { findRemote } from "../../../client/job/find-repository.ts";
import type { Server } from "../../../fleet/temporal/server.ts";
import { messageOf, UsageError } from "../../../util/errors.ts";
import { oneLine } from "../../../util/format.ts";
import { Duration } from "../../../util/quantities.ts";
import { validate } from "../../../util/validate.ts";

const USUAL_PORT = 7233;
const HEARTBEAT_SECONDS = { usual: 30, least: 5 };

export interface FleetFlags {
  temporal?: string;
  namespace?: string;
  taskQueue?: string;
  tls?: boolean;
  tlsCaPath?: string;
  tlsCertPath?: string;
  tlsKeyPath?: string;
  tlsServerName?: string;
  stateRemote?: string;
  heartbeatTimeout?: string;
}

export function serverFrom(here: string, flags: FleetFlags): Server {
  const [, host, port = USUAL_PORT] =
    /^([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?$/i.exec(flags.temporal ?? "") ?? [];
  if (!host) throw new UsageError("--temporal: expected the server's HOST:PORT, such as localhost:7233");
  const apiKey = process.env.TEMPORAL_API_KEY?.trim() || undefined;
  const [ca, cert, key] = [flags.tlsCaPath, flags.tlsCertPath, flags.tlsKeyPath].map(
    (path) => path && resolve(here, path),
  );
  const tls = { ca, cert, key, serverName: flags.tlsServerName };
  const isSecure = flags.tls ?? [apiKey, ...Object.values(tls)].some(Boolean);
  return {
    address: `${host}:${port}`,
    namespace: flags.namespace || "default",
    taskQueue: flags.taskQueue || "untildone",
    apiKey,
    tls: isSecure ? tls : undefined,
  };
}

export async function stateRemoteFrom(here: string, { stateRemote }: FleetFlags): Promise<string> {
  if (!stateRemote) {
    throw new UsageError(
      "A fleet keeps its runs in a private git repository that every worker can push to. Name it: --state-remote URL",
    );
  }
  try {
    return await findRemote(stateRemote, here);
  } catch (error) {
    throw new UsageError(`--state-remote: ${oneLine(messageOf(error), 300)}`);
  }
}

export function heartbeatFrom({ heartbeatTimeout }: FleetFlags): number {
  const { usual, least } = HEARTBEAT_SECONDS;
  const schema = Duration.refine((seconds) => seconds >= least, `expected at least ${least}s`).optional();
  return validate(schema, heartbeatTimeout, () => "--heartbeat-timeout") ?? usual;
}

/** A flag of the fleet with no server would quietly run everything here. */
export function refuseFleetFlags({ taskQueue, stateRemote, heartbeatTimeout, tls }: FleetFlags): void {
  if ([taskQueue, stateRemote, heartbeatTimeout, tls].some((value) => value !== undefined))
    throw new UsageError("The flags of a fleet need its server: --temporal HOST:PORT");
}
