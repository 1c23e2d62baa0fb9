import type { RunEvent } from "../events/event.ts";

export interface ServersState {
  /** By MCP server: a digest of how it was set up, and the stored list of the tools that it then had. */
  listings: Record<string, { setup: string; tools: string }>;
}

export const NO_SERVERS: ServersState = { listings: {} };

export function foldServers({ listings }: ServersState, event: RunEvent): Partial<ServersState> | undefined {
  if (event.type !== "server.listed") return undefined;
  return { listings: { ...listings, [event.name]: { setup: event.setup, tools: event.tools } } };
}
