import * as z from "zod";
import { setting } from "../setting.ts";

/** The agent programs that we know by name, which is also their command. */
export const KNOWN_AGENTS = { codex: "Codex", claude: "Claude Code", pi: "Pi" } as const;
export type KnownAgent = keyof typeof KNOWN_AGENTS;

const NAMES = Object.keys(KNOWN_AGENTS);

/** Another program that plans and acts in place of our own loop. */
export const Agent = z
  .string()
  .trim()
  .regex(
    new RegExp(`^(${NAMES.join("|")}|(acp|cmd):\\s*[^\\s\\0][^\\0]*)$`),
    `expected ${NAMES.join(", ")}, acp:COMMAND or cmd:COMMAND`,
  );

export const agentSettings = {
  agent: setting(Agent, {
    help: "hand the work to `codex`, `claude`, `pi`, `acp:COMMAND` or `cmd:COMMAND`",
    see: "agents.md",
    flag: { group: "Model", value: "<name>" },
  }),
  fallback_agent: setting(Agent, {
    help: "takes over while the worker is at a usage limit or in a long outage",
    see: "agents.md",
    flag: { group: "Model", value: "<name>" },
  }),
  agent_billing: setting(z.enum(["subscription", "key"], { error: "expected subscription or key" }), {
    help: "what pays for Claude Code where it has both",
    default: "`subscription`",
    see: "agents.md",
    flag: { group: "Model", value: "<subscription|key>" },
  }),
};
