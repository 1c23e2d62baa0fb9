import { join } from "node:path";
import { expect, test } from "vitest";
import { worldWith } from "../support/agent-world.ts";
import { claudeIn } from "../support/agents.ts";
import { parseEvents } from "../support/command.ts";
import { writeFiles } from "../support/files.ts";
import { call, inOrder, say } from "../support/script.ts";
import { RUN_TINY, until } from "../support/world.ts";

test("the real Claude Code works on its subscription though a key is set, with its temporary files in the run's folder", async () => {
  const w = await worldWith("claude", (shell) => [
    shell('test "$CLAUDE_CODE_TMPDIR" = "$TMPDIR" && echo 42 > answer.txt'),
  ]);
  const login = {
    accessToken: "token-of-the-subscription",
    expiresAt: Date.now() + 864e5,
    scopes: ["user:inference"],
  };
  writeFiles(w.env.CLAUDE_CONFIG_DIR, { ".credentials.json": JSON.stringify({ claudeAiOauth: login }) });
  const { exitCode, stdout } = await w.cli(...RUN_TINY, "--agent", "claude", "--max-rounds", "1");
  expect(stdout).toContain("Your subscription pays for Claude Code. ANTHROPIC_API_KEY is kept from it");
  expect(stdout).not.toContain("has found a key");
  const sent = w.server.requests.map(({ headers }) => headers["x-api-key"] ?? headers.authorization);
  expect([exitCode, new Set(sent)]).toEqual([0, new Set(["Bearer token-of-the-subscription"])]);
});

test("the real Claude Code takes over from a limited Codex, and hands back for the next round", async () => {
  const limit = {
    status: 429,
    body: { error: { type: "usage_limit_reached", message: "The usage limit has been reached" } },
  };
  const codex = inOrder([say("1. Count up"), limit, call("exec_command", { cmd: "echo 42 > answer.txt" })]);
  const claude = inOrder([call("Bash", { command: "echo 43 > answer.txt; sleep 3" })]);
  const script = (request) => (request.url.includes("/responses") ? codex : claude)(request);
  const w = await worldWith("codex", () => [], { script });
  const { PATH, ...claudes } = await claudeIn(join(w.home, "user"), w.server.url);
  Object.assign(w.env, claudes, { PATH: `${w.env.PATH}:${PATH}` });

  const { exitCode, stdout } = await w.cli(
    ...RUN_TINY,
    "--agent",
    "codex",
    "--fallback-agent",
    "claude",
    "--json",
  );
  const chosen = parseEvents(stdout).filter(({ type }) => type === "model.chosen");
  expect([exitCode, chosen.map(({ name }) => name)]).toEqual([0, ["codex", "claude", "codex"]]);
  const told = w.server.requests.find(({ url }) => url.includes("/messages")).text;
  for (const words of ["make the answer right", "Count up", "expected 42, got 41"])
    expect(told).toContain(words);
  expect((await w.cli("report")).stdout).toContain("claude in round 1, then codex in round 2");
});

test("the real Codex and Claude Code make one attempt each, and the one that mends the code wins", async () => {
  const codex = inOrder([say("1. Write it")], { hang: true });
  const claude = inOrder([say("1. Write it"), call("Bash", { command: "echo 42 > answer.txt" })]);
  const script = async (request) => {
    if (request.url.includes("/responses")) return codex(request);
    await until(() => w.server.requests.filter(({ url }) => url.includes("/responses")).length > 1);
    return claude(request);
  };
  const w = await worldWith("codex", () => [], { script });
  const { PATH, ...claudes } = await claudeIn(join(w.home, "user"), w.server.url);
  Object.assign(w.env, claudes, { PATH: `${w.env.PATH}:${PATH}` });

  const { exitCode, all } = await w.cli(...RUN_TINY, "--attempt-with", "codex", "--attempt-with", "claude");
  expect(exitCode, all).toBe(0);
  expect((await w.status()).attempts.map(({ kept }) => Boolean(kept))).toEqual([false, true]);
  expect(w.read("answer.txt")).toBe("42\n");
});
