import { expect, test } from "vitest";
import { acting, bash, call, say } from "../support/script.ts";
import { FIX, RUN_TINY, world } from "../support/world.ts";

test("429, 5xx and a cut stream are retried, and a cut reply is never acted on", async () => {
  const now = { "retry-after": "0" };
  const faults = [
    { ...bash("touch cut.txt"), cut: true },
    { status: 429, headers: now },
    { status: 503, headers: now },
  ];
  const w = await world({ script: acting([...faults, FIX]) });
  expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
  expect(w.has("cut.txt")).toBe(false);
  expect((await w.status()).spent).toMatchObject({ steps: 3, rounds: 1 });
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
    const reading = Array.from({ length: 30 }, (_, index) => bash(`seq ${index}000 ${index}400 | tee seen.txt`));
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
