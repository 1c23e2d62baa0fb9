import * as z from "zod";
import { Usage } from "./conversation.ts";
import { event } from "./envelope.ts";

/** Given only where the process is a reviewer's, and not the worker's. */
const thread = z.string().optional();

/** The life of another agent's process. What it does in between is recorded as our own loop's work is. */
export const agentEvents = [
  /** It is given every message that it has not yet answered. Without `session` it begins a new one. */
  event("agent.started", { thread, session: z.string().optional() }),
  /** It has answered, in a session that a later process can go on with. */
  event("session.opened", { id: z.string() }),
  /** `usage` and `cost` are what it spent that no reply was charged with. */
  event("agent.stopped", { thread, usage: Usage, cost: z.number().nullable() }),
  /** The work passes to the fallback agent, or back. The one that leaves it cannot go on before `until`. */
  event("worker.changed", { to: z.enum(["fallback", "main"]), until: z.string() }),
] as const;
