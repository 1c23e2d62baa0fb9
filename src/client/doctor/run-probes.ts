import { agentProbe } from "./agent.ts";
import { commandsProbe } from "./commands.ts";
import { gitProbe } from "./git.ts";
import { modelsProbe } from "./models.ts";
import type { Finding, Probe, SetUp } from "./probe.ts";
import { sandboxProbe } from "./sandbox.ts";
import { serviceProbe } from "./service.ts";
import { stateProbe } from "./state.ts";

const PROBES: Probe[] = [
  modelsProbe,
  agentProbe,
  gitProbe,
  stateProbe,
  sandboxProbe,
  commandsProbe,
  serviceProbe,
];

/** What every probe finds, in the order of the list. */
export async function runProbes(setUp: SetUp): Promise<Finding[]> {
  return (await Promise.all(PROBES.map((probe) => probe(setUp)))).flat();
}
