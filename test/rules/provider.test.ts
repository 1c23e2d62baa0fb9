import { expect, test } from "vitest";
import { simulatedClock } from "../support/clock.ts";
import { FIX, RUN_TINY, until, world } from "../support/in-process.ts";
import { KEYS, presetsAt } from "../support/inner-loop.ts";
import { acting, bash, call, say } from "../support/script.ts";

/** A world in which every preset, and no ambient base URL, leads to the scripted server. */
async function presetWorld(options, settings = {}) {
  const w = await world({ ...options, env: { ...KEYS, OPENAI_BASE_URL: "" } });
  const text = JSON.stringify({ providers: presetsAt(w.server.url), ...settings });
  w.settings(JSON.parse(text));
  return w;
}

test("429, 5xx and a cut stream are retried, and a cut reply is never acted on", async () => {
  const now = { "retry-after": "0" };
  const faults = [
    { ...bash("touch cut.txt"), cut: true },
    { status: 429, headers: now },
    { status: 503, headers: now },
  ];
  const clock = simulatedClock();
  const w = await world({ script: acting([...faults, FIX]) });
  expect((await clock.skipWaits(w, w.cli(...RUN_TINY))).exitCode).toBe(0);
  expect(w.has("cut.txt")).toBe(false);
  expect((await w.status()).spent).toMatchObject({ steps: 3, rounds: 1 });
});

test("a long outage is outlasted, with waits that grow to two minutes at most", async () => {
  const clock = simulatedClock();
  const w = await world({ script: acting([...Array(11).fill({ status: 503 }), FIX]) });
  expect((await clock.skipWaits(w, w.cli(...RUN_TINY))).exitCode).toBe(0);
  const waits = (await w.events())
    .filter(({ type }) => type === "run.waiting")
    .map(({ time, until }) => (Date.parse(until) - Date.parse(time)) / 1000);
  expect(waits).toHaveLength(11);
  expect(waits[0]).toBeLessThan(1);
  expect(waits.at(-1)).toBeGreaterThan(59);
  expect(Math.max(...waits)).toBeLessThanOrEqual(120);
});

test("a provider that names a time is not asked again before it", async () => {
  const clock = simulatedClock();
  const askedAt = [];
  const noting = (answer) => () => askedAt.push(Date.now()) && answer;
  const limit = { status: 429, headers: { "retry-after": "600" } };
  const w = await world({ script: acting([noting(limit), noting(FIX)]) });
  expect((await clock.skipWaits(w, w.cli(...RUN_TINY))).exitCode).toBe(0);
  expect(askedAt[1] - askedAt[0]).toBeGreaterThanOrEqual(600_000);
});

test("a bad key ends as failed at once", async () => {
  const w = await world({
    script: () => ({ status: 401, body: { error: { message: "Incorrect API key" } } }),
  });
  const { exitCode, stdout } = await w.cli(...RUN_TINY);
  expect([exitCode, w.server.requests.length, stdout]).toEqual([
    1,
    1,
    expect.stringContaining("Incorrect API key"),
  ]);
});

test.for([
  ["is told", ["--context-window", "8000"], false],
  ["has to learn", [], true],
])(
  "in a small window that it %s, compaction keeps the goal, plan and failures word for word",
  async ([, flags, mayRefuse]) => {
    const plan = call("update_plan", { steps: ["Read every number twice"] });
    const reading = Array.from({ length: 30 }, (_, index) =>
      bash(`seq ${index}000 ${index}400 | tee seen.txt`),
    );
    const w = await world({ window: 8000, mayRefuse, script: acting([plan, ...reading, FIX, say("Done.")]) });
    expect((await w.cli(...RUN_TINY, ...flags)).exitCode).toBe(0);
    expect((await w.events()).some(({ type }) => type.startsWith("context."))).toBe(true);
    for (const { body } of w.server.requests.slice(2)) {
      const sent = JSON.stringify(body.messages);
      for (const kept of ["make the answer right", "Read every number twice", "expected 42, got 41"])
        expect(sent).toContain(kept);
    }
  },
);

test("a server that is not there ends the run as failed, with its address", async () => {
  const clock = simulatedClock();
  const w = await world();
  w.server.close();
  const { exitCode, stdout } = await clock.skipWaits(w, w.cli(...RUN_TINY));
  expect([exitCode, stdout]).toEqual([
    1,
    expect.stringContaining(`${w.server.url}: ECONNREFUSED. It has never`),
  ]);
});

test("under a usage limit, status says why and until when, and a resume asks again at once", async () => {
  const limit = {
    status: 429,
    body: { error: { message: "Usage limit reached", resets_in_seconds: 10_800 } },
  };
  const w = await world({ script: acting([limit, FIX]) });
  const running = w.cli(...RUN_TINY);
  await until(async () => w.server.requests.length === 2 && (await w.status()).status === "waiting");
  const { waiting } = await w.status();
  expect(waiting.reason).toContain("Usage limit reached");
  expect(Math.round((Date.parse(waiting.until) - Date.now()) / 3600_000)).toBe(3);
  running.kill("SIGTERM");
  await running;
  expect((await w.cli("resume")).exitCode).toBe(0);
});

test("a run resumes on another provider and wire, each with its own key", async () => {
  const w = await presetWorld({ script: acting([bash("ls"), bash("pwd"), FIX]) });
  const start = ["--model", "own", "--base-url", w.server.url, "--max-steps", "2"];
  expect((await w.cli(...RUN_TINY, ...start)).exitCode).toBe(3);
  expect((await w.status()).budget.cost).toBeUndefined();
  expect((await w.cli("resume", "--model", "anthropic/claude-sonnet-4-5", "--max-steps", "3")).exitCode).toBe(
    3,
  );
  expect((await w.cli("resume", "--model", "openai/gpt-5", "--max-steps", "9")).exitCode).toBe(0);

  const sent = w.server.requests
    .slice(1, 4)
    .map(({ url, body, headers }) => [url, body.model, headers.authorization, headers["x-api-key"]]);
  expect(sent).toEqual([
    ["/v1/chat/completions", "own", "Bearer the-key-of-openai", undefined],
    ["/v1/messages", "claude-sonnet-4-5", undefined, "the-key-of-anthropic"],
    ["/v1/responses", "gpt-5", "Bearer the-key-of-openai", undefined],
  ]);
  expect((await w.status()).budget.cost).toBe(20);
  expect(JSON.stringify(await w.events())).not.toContain("the-key-of");
});

test("the cost limit is passed by one reply at most, and the ending shows the share from cache", async () => {
  const usage = { input: 1000, cached: 800, output: 100 };
  const script = ({ messages }) => ({ ...bash(`echo ${messages.length}`), usage });
  const prices = { "ollama/m": { input: 1000, cached: 250, output: 1000 } };
  const w = await presetWorld({ script }, { prices });
  const { exitCode, stdout } = await w.cli(...RUN_TINY, "--model", "ollama/m", "--max-cost", "1.20");
  expect([exitCode, stdout]).toEqual([3, expect.stringContaining("(80% of input from cache), $1.50")]);
  expect((await w.status()).spent).toMatchObject({ steps: 3, cost: 1.5, cached_share: 0.8 });
});

test("a hosted model that is not listed has a cost limit, and banner, status and report say that its cost is estimated", async () => {
  const script = ({ messages }) => ({
    ...bash(`echo ${messages.length}`),
    usage: { input: 1000, output: 100_000 },
  });
  const w = await presetWorld({ script });
  const { exitCode, stdout } = await w.cli(...RUN_TINY, "--model", "anthropic/claude-newcomer-9");
  expect([exitCode, (await w.status()).spent]).toMatchObject([3, { steps: 3, estimated: true }]);
  for (const text of [stdout, (await w.cli("status")).stdout, (await w.cli("report")).stdout])
    expect([text, text]).toEqual([
      expect.stringMatching(/is estimated at.*settings\.yaml/),
      expect.stringMatching(/about \\?\$22/),
    ]);
});

test("a cost limit with no price starts no run, and says how to give one", async () => {
  const w = await world();
  const { exitCode, stderr } = await w.cli(...RUN_TINY, "--max-cost", "5");
  expect([exitCode, stderr, w.server.requests]).toEqual([
    2,
    expect.stringContaining('prices:\n  "scripted":'),
    [],
  ]);
});
