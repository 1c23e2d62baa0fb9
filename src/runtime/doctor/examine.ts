import { gitProbe } from "./git.ts";
import type { Finding, Probe, SetUp } from "./probe.ts";

const PROBES: Probe[] = [gitProbe];

/** What every probe finds, in the order of the list. */
export async function examine(setUp: SetUp): Promise<Finding[]> {
  return (await Promise.all(PROBES.map((probe) => probe(setUp)))).flat();
}
