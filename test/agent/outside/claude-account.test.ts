import { afterEach, expect, test, vi } from "vitest";
import { claudeAccount } from "../../../src/agent/outside/claude-account.ts";
import { scratch } from "../../support/scratch.ts";

afterEach(() => vi.unstubAllEnvs());

const SIGNED_IN = { ".credentials.json": '{ "claudeAiOauth": { "accessToken": "t" } }' };
const KEY = { ANTHROPIC_API_KEY: "a-key" };

function accountWith(files, env, settings = {}) {
  for (const name of Object.keys(process.env).filter((name) => /^(ANTHROPIC|CLAUDE)_/.test(name)))
    vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ ...env, CLAUDE_CONFIG_DIR: scratch(files) }))
    vi.stubEnv(name, value);
  return claudeAccount(settings);
}

test.runIf(process.platform === "linux").for([
  ["a login and a key", SIGNED_IN, KEY, {}, /^Your subscription pays.*--agent-billing key/],
  ["a token and a key", {}, { ...KEY, CLAUDE_CODE_OAUTH_TOKEN: "t" }, {}, /^Your subscription pays/],
  [
    "both, and the key chosen",
    SIGNED_IN,
    KEY,
    { agent_billing: "key" },
    /^The key in ANTHROPIC_API_KEY pays/,
  ],
  ["only a key", {}, KEY, {}, /^The key in ANTHROPIC_API_KEY pays/],
  [
    "a gateway's key",
    SIGNED_IN,
    { ...KEY, ANTHROPIC_BASE_URL: "https://gateway.invalid" },
    {},
    /^The key in/,
  ],
  [
    "a key in its settings",
    { ...SIGNED_IN, "settings.json": '{ "apiKeyHelper": "x" }' },
    {},
    {},
    /^The key in its own/,
  ],
  [
    "Bedrock",
    SIGNED_IN,
    { CLAUDE_CODE_USE_BEDROCK: "1" },
    {},
    /Bedrock account pays.*--sandbox-read ~\/.aws/,
  ],
  [
    "Vertex in its settings",
    { "settings.json": '{ "env": { "CLAUDE_CODE_USE_VERTEX": "1" } }' },
    {},
    {},
    /Vertex.*gcloud/,
  ],
])(
  "with %s the user is told who pays, and a key is withheld only for a subscription",
  async ([, files, env, settings, words]) => {
    const { notes, withheld = [] } = await accountWith(files, env, settings);
    expect(notes[0]).toMatch(words);
    expect(withheld.includes("ANTHROPIC_API_KEY")).toBe(notes[0].startsWith("Your subscription"));
  },
);

test.runIf(process.platform === "linux")(
  "a way of paying that was chosen and is missing is refused, with what to type",
  async () => {
    await expect(accountWith(SIGNED_IN, {}, { agent_billing: "key" })).rejects.toThrow(
      "export ANTHROPIC_API_KEY",
    );
    await expect(accountWith({}, KEY, { agent_billing: "subscription" })).rejects.toThrow("/login");
  },
);
