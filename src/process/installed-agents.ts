import { KNOWN_AGENTS, type KnownAgent } from "../schema/settings/agent.ts";
import { findProgram } from "./sandbox/programs.ts";

/** Those that are on the PATH. None is started to find out. */
export function installedAgents(): KnownAgent[] {
  return (Object.keys(KNOWN_AGENTS) as KnownAgent[]).filter((name) => findProgram(name));
}
