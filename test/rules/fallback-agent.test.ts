import { expect, test } from "vitest";
import { simulatedClock } from "../support/clock.ts";
import { RUN_TINY, world } from "../support/in-process.ts";
import { acting, bash } from "../support/script.ts";

const limited = (seconds) => ({ status: 429, headers: { "retry-after": String(seconds) } });
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);
const agent = (line) => ["--fallback-agent", `cmd:cat > told.txt; ${line}`];

test("an agent takes over from a limited model, with the goal, the plan and the failures", async () => {
  const w = await world({ script: acting([bash("ls"), limited(7200)]) });
  expect((await w.cli(...RUN_TINY, ...agent("echo 42 > answer.txt; echo Done."))).exitCode).toBe(0);
  expect(w.read("told.txt")).toMatch(/make the answer right.*Your plan.*expected 42, got 41/s);
});

test("a model gets the work back when its limit has lifted, and is told how things stand", async () => {
  const w = await world({ script: acting([limited(7200), bash("echo 42 > answer.txt")]) });
  const flags = agent("echo 43 > answer.txt; echo Done.");
  expect((await w.cli(...RUN_TINY, ...flags, "--max-rounds", "1")).exitCode).toBe(3);
  expect((await w.cli("resume", "--max-rounds", "3")).exitCode).toBe(0);
  expect(w.server.requests.at(-1).text).toMatch(/Your plan.*Round 2/s);
});

test("a short outage is waited out", async () => {
  const w = await world({ script: acting([limited(0), bash("echo 42 > answer.txt")]) });
  expect([(await w.cli(...RUN_TINY, ...agent("true"))).exitCode, w.has("told.txt")]).toEqual([0, false]);
});

test.for([
  ["is signed out", "echo Not logged in >&2; exit 1"],
  ["is limited for longer", "echo Usage limit reached, try again in 5 hours >&2; exit 1"],
])("when the fallback agent %s, the run waits for the main worker", async ([, line]) => {
  const clock = simulatedClock();
  const w = await world({ script: acting([limited(7200), bash("echo 42 > answer.txt")]) });
  expect((await clock.skipWaits(w, w.cli(...RUN_TINY, ...agent(line)))).exitCode).toBe(0);
  const events = await w.events();
  const { until, time } = ofType(events, "run.waiting").at(-1);
  expect(Math.round((Date.parse(until) - Date.parse(time)) / 3600_000)).toBe(2);
  expect(ofType(events, "worker.changed").map(({ to }) => to)).toEqual(["fallback", "main"]);
});

test("an agent cannot be its own fallback", async () => {
  const { exitCode, stderr } = await (await world()).cli(
    ...RUN_TINY,
    "--agent",
    "cmd:true",
    "--fallback-agent",
    "cmd:true",
  );
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("its own fallback")]);
});
