import { homedir } from "node:os";
import { basename, join } from "node:path";
import { claudeFolder, codexFolder } from "../../extensions/place.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { type Account, claudeAccount } from "./claude-account.ts";

/** Where an agent keeps its login, its settings and its sessions. Names are of entries in the folder. */
export interface Home {
  folder: string;
  /** The file with its tokens. */
  login: string;
  /** What it would run, or obey, the next time that the user starts it. A folder's name ends in a slash. */
  settings: string;
  /** For those that can start a command, the text that says nothing. */
  blanks: Record<string, string>;
  /** The variables that it signs in with. Unless given, those of any provider. */
  variables?: RegExp;
  /** A file that may name more of them. */
  namesVariables?: string;
  /** Absolute paths. */
  alsoReads?: string[];
  /** The variable that it reads in place of TMPDIR. */
  tempVariable?: string;
  /** For an agent that can be paid for in several ways. */
  account?(settings: Settings): Promise<Account>;
}

const inHome = (path: string): string => join(homedir(), path);

/** By the first word of the agent's command, so that `claude-agent-acp` has the login of `claude`. */
const HOMES: Record<string, () => Home> = {
  codex: () => ({
    folder: codexFolder(),
    login: "auth.json",
    settings: ".env AGENTS.md AGENTS.override.md agents/ hooks/ plugins/ prompts/ rules/ skills/",
    blanks: { "config.toml": "", "hooks.json": '{ "hooks": {} }\n' },
    variables: /^(OPENAI|CODEX)_/,
    namesVariables: "config.toml",
  }),
  claude: () => ({
    folder: claudeFolder(),
    login: ".credentials.json",
    settings:
      ".config.json settings.local.json CLAUDE.md local agents/ commands/ hooks/ output-styles/ plugins/ rules/ skills/",
    blanks: { "settings.json": "{}\n" },
    variables: /^(ANTHROPIC|CLAUDE)_|^AWS_BEARER_TOKEN_BEDROCK$/,
    alsoReads: [inHome(".claude.json"), inHome("Library/Keychains")],
    tempVariable: "CLAUDE_CODE_TMPDIR",
    account: claudeAccount,
  }),
  pi: () => ({
    folder: process.env.PI_CODING_AGENT_DIR || inHome(".pi/agent"),
    login: "auth.json",
    settings:
      "models.json mcp.json AGENTS.md CLAUDE.md SYSTEM.md APPEND_SYSTEM.md bin/ extensions/ git/ npm/ prompts/ skills/",
    blanks: { "settings.json": "{}\n" },
    namesVariables: "models.json",
  }),
  gemini: () => ({
    folder: inHome(".gemini"),
    login: "oauth_creds.json",
    settings: ".env GEMINI.md commands/ extensions/ policies/ skills/",
    blanks: { "settings.json": "{}\n" },
  }),
};

/** Passes over what only launches it: `npx -y`, `env`, `NAME=value`. */
export function homeOf(agent: string): Home | undefined {
  const words = agent
    .replace(/^(acp|cmd):/, "")
    .trim()
    .split(/\s+/);
  const program = words.find((word) => !/^(npx|bunx|env|exec|-.*|\w+=.*)$/.test(word)) ?? "";
  const name = /^[a-z]+/.exec(basename(program))?.[0] ?? "";
  return Object.hasOwn(HOMES, name) ? HOMES[name]?.() : undefined;
}
