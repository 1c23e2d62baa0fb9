import type { KnownAgent } from "../../schema/settings/agent.ts";
import type { AgentProgram } from "./program.ts";
import { claude } from "./programs/claude.ts";
import { plainCommand } from "./programs/cmd.ts";
import { codex } from "./programs/codex.ts";
import { pi } from "./programs/pi.ts";

const KNOWN: Record<KnownAgent, AgentProgram> = { codex, claude, pi };

/** The program that a valid `--agent` names. */
export async function programFor(agent: string): Promise<AgentProgram> {
  const line = agent.slice(agent.indexOf(":") + 1).trim();
  if (agent.startsWith("acp:")) return (await import("./programs/acp.ts")).acpAgent(line);
  return agent.startsWith("cmd:") ? plainCommand(line) : KNOWN[agent as KnownAgent];
}
