import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { backoffSeconds } from "../../src/agent/recovery.ts";
import { echo, innerLoop } from "../support/inner-loop.ts";
import { inOrder, say } from "../support/script.ts";

afterEach(() => vi.useRealTimers());

const DOWN = { status: 503 };
const LIMITED = { status: 429, headers: { "retry-after": "10800" } };
const BAD_KEY = { status: 401 };
const RESET = { respond: (response) => response.destroy() };

const byModel = (scripts) => (request) => scripts[request.body.model](request);
const askedIn = ({ server }) => server.requests.map(({ body }) => body.model);
const pass = (minutes) => vi.setSystemTime(Date.now() + minutes * 60_000);
const escalate = ({ recorder }, escalated) => {
  recorder.state = { ...recorder.state, progress: { ...recorder.state.progress, escalated } };
};

test("a wait is never shorter than the provider asks, and never over two minutes unless it asks", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 5000 }), fc.nat(20_000), (failures, asked) => {
      expect(backoffSeconds(failures, asked)).toBeGreaterThanOrEqual(asked);
      expect(backoffSeconds(failures, undefined)).toBeLessThanOrEqual(120);
      if (failures > 15) expect(backoffSeconds(failures, 0)).toBeGreaterThanOrEqual(60);
    }),
    { seed: 4 },
  );
});

test("a server that has never answered gets three tries, and one that has is waited for", async () => {
  const never = await innerLoop({ script: () => RESET });
  await expect(never.converse()).rejects.toThrow(/does not answer at http.*never answered this run/);
  expect(never.server.requests).toHaveLength(3);

  const next = inOrder([echo("a")]);
  const isDown = () => once.all("tool.finished").length === 1 && once.all("run.waiting").length < 11;
  const once = await innerLoop({ script: (request) => (isDown() ? RESET : next(request)) });
  await once.converse();
  expect([once.all("run.waiting").length, once.all("reply.dropped")]).toEqual([11, []]);
});

test("a kept connection that the server has closed is no outage", async () => {
  const loop = await innerLoop({ script: inOrder([echo("a"), RESET]) });
  await loop.converse();
  expect([loop.server.requests.length, loop.all("request.failed")]).toEqual([3, []]);
});

test("a short outage is waited out, and a long one hands over to the fallback", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const downForLong = () => {
    pass(2);
    return DOWN;
  };
  const script = byModel({
    scripted: inOrder([DOWN, DOWN, echo("a"), DOWN, downForLong]),
    spare: inOrder([]),
  });
  const loop = await innerLoop({ script, settings: { fallback_model: "spare" } });
  await loop.converse();
  expect(askedIn(loop)).toEqual([...Array(5).fill("scripted"), "spare"]);
  expect(loop.all("model.chosen").at(-1)).toMatchObject({ name: "spare", replaces: "scripted" });
});

test("the fallback works through a usage limit, and hands back when it resets", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const script = byModel({ scripted: inOrder([LIMITED]), spare: inOrder([]) });
  const loop = await innerLoop({ script, settings: { fallback_model: "spare" } });
  for (let hour = 0; hour < 4; hour++) {
    await loop.converse();
    pass(61);
  }
  expect(askedIn(loop)).toEqual(["scripted", "spare", "spare", "spare", "scripted"]);
  expect(loop.all("run.waiting")).toEqual([]);
});

test("a fallback that cannot work does not end the run, which waits for the main model", async () => {
  const script = byModel({ scripted: inOrder([LIMITED]), spare: () => BAD_KEY });
  const loop = await innerLoop({ script, settings: { fallback_model: "spare" } });
  await loop.converse();
  const [{ until, time }] = loop.all("run.waiting");
  expect(Math.round((Date.parse(until) - Date.parse(time)) / 3600_000)).toBe(3);
  expect(loop.all("run.warned")[0].message).toContain("goes on without that model");
});

test("the escalation model works while the run is escalated, and only then", async () => {
  const loop = await innerLoop({ script: inOrder([]), settings: { escalate_model: "strong" } });
  for (const escalated of [false, true, false]) {
    escalate(loop, escalated);
    await loop.converse();
  }
  expect(askedIn(loop)).toEqual(["scripted", "strong", "scripted"]);
});

test.for([
  ["cuts off every reply", { ...say("And then"), finish: "length" }],
  ["finds every prompt too long", { status: 413 }],
])("a model that %s ends the run with the fix", async ([, answer]) => {
  const loop = await innerLoop({ script: () => answer });
  await expect(loop.converse()).rejects.toThrow("larger context window");
  expect(loop.server.requests).toHaveLength(8);
});
