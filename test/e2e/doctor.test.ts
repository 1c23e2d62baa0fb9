import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { call, say } from "../support/script.ts";
import { world } from "../support/world.ts";

const echoing = () => call("echo", { word: "ready" });

test("doctor makes one tiny request, and reports on each part of the set-up", async () => {
  const w = await world({ script: echoing, env: { OPENAI_API_KEY: "a-private-key" } });
  const { exitCode, stdout } = await w.cli("doctor", "--json", "--model", "gpt-5");
  const { ok, findings } = JSON.parse(stdout);
  expect([exitCode, ok]).toEqual([0, true]);
  expect(Object.fromEntries(findings.map(({ name, detail }) => [name, detail]))).toMatchObject({
    key: "OPENAI_API_KEY is set",
    model: expect.stringContaining("called a tool"),
    window: "400k tokens, from the price list",
    price: expect.stringContaining("$1.25 in"),
    git: expect.stringMatching(/^\d+\.\d+/),
    sandbox: expect.any(String),
    command: "runs, with its output and exit code",
    job: expect.stringContaining("can be stopped"),
    socket: expect.stringContaining("can listen and connect"),
  });
  expect(stdout).not.toContain("a-private-key");
  expect(w.server.requests.map(({ body }) => JSON.stringify(body).length < 600)).toEqual([true]);
});

test.for([
  ["a bad key", () => ({ status: 401 }), [], /✗ model .*Check the key in OPENAI_API_KEY/],
  ["a model that calls no tool", () => say("ready"), [], /✗ model .*did not call the tool/],
  [
    "a fallback with no key",
    echoing,
    ["--fallback-model", "deepseek/x"],
    /✓ model [\s\S]*✗ key .*DEEPSEEK_API_KEY/,
  ],
])("doctor fails for %s, and goes on to the rest", async ([, script, flags, finding]) => {
  const { exitCode, stdout } = await (await world({ script })).cli("doctor", ...flags);
  expect([exitCode, stdout, stdout]).toEqual([
    1,
    expect.stringMatching(finding),
    expect.stringContaining("✓ git"),
  ]);
});

test("doctor finds a temporary folder that is too deep for a socket, and gives the way round", async () => {
  const deep = "d".repeat(90);
  const TMPDIR = `${scratch({ [`${deep}/x`]: "" })}/${deep}`;
  const { stdout } = await (await world({ script: echoing, env: { TMPDIR } })).cli("doctor");
  expect(stdout).toMatch(/socket .*It failed[\s\S]*TMPDIR=\/tmp/);
});
