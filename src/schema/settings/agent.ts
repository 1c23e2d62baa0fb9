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
    see: "models.md#use-another-agent",
    flag: { group: "Model", value: "<name>" },
  }),
  fallback_agent: setting(Agent, {
    help: "an agent that takes over during a usage limit or a long outage",
    see: "reference/agents.md#a-fallback-agent",
    flag: { group: "Model", value: "<name>" },
  }),
  agent_billing: setting(z.enum(["subscription", "key"], { error: "expected subscription or key" }), {
    help: "what pays when Claude Code has both a `subscription` and a `key`",
    default: "`subscription`",
    see: "reference/agents.md#who-pays",
    flag: { group: "Model", value: "<subscription|key>" },
  }),
};
