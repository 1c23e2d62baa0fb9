import { mkdirSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { RunEvent } from "../../../src/schema/events/event.ts";
import { RunFolder } from "../../../src/store/run-folder.ts";
import { entriesBefore, viewOf } from "../../../src/surfaces/replay/views.ts";
import { diffOf } from "../../../src/surfaces/view/edit.ts";
import { approvalsOf, gaugesOf, passingOf, stateOf } from "../../../src/surfaces/view/panel.ts";
import { MOST_ENTRIES } from "../../../src/surfaces/view/transcript.ts";
import { EMPTY_VIEW, reduce } from "../../../src/surfaces/view/view.ts";
import { parseEvents } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";
import { acting } from "../../support/script.ts";
import { FIX, RUN_TINY, world } from "../../support/world.ts";

const usage = { input: 100, output: 10, cached: 0, written: 0, reasoning: 0, estimated: false };
const thread = "main";
const started = {
  type: "run.started",
  ...{ kind: "goal", workspace: "/w", pid: 1, settings: {}, budget: { steps: 4, cost: 1 } },
  goal: { objective: "pass", checks: [{ name: "t", run: "t", by: "user" }], items: [], protect: [] },
};
const reply = (text, calls = [], more = {}) => ({
  type: "reply.received",
  thread,
  text,
  calls,
  usage,
  cost: 0.25,
  ...more,
});
const begin = (call) => ({
  type: "tool.started",
  thread,
  call,
  name: "edit",
  summary: "a.txt",
  output: call,
});
const finish = (call, ok = true) => ({
  type: "tool.finished",
  thread,
  call,
  name: "edit",
  ok,
  text: "x",
  output: call,
});
const editing = (id) =>
  reply("", [{ id, name: "edit", arguments: '{"path":"a.txt","old_string":"a\\nb","new_string":"a\\nc"}' }]);
const verdict = (passed) => ({
  ...{ tree: "t", ledger: "l", passed: false, ran: true, round: 1 },
  results: [
    {
      name: "t",
      passed: false,
      summary: "",
      digest: "",
      seconds: 1,
      tests: { passed, failed: 9 - passed, missing: 0, skipped: 0, scored: passed, flaky: 0 },
    },
  ],
  judgement: { trend: "better", kept: true, remedy: null, worse: 0, stall: 0 },
});

const stamped = (events) => events.map((event, at) => ({ ...event, seq: at + 1, elapsed: at }));
const reduced = (events, from = EMPTY_VIEW) => events.reduce((view, event) => reduce(view, { event }), from);
const after = (...events) => reduced(stamped([started, ...events]));

test("a call is one entry from start to finish, and shows only an edit that happened", () => {
  const call = (...events) =>
    after(editing("1"), begin("1"), ...events).transcript.find(({ kind }) => kind === "call");
  expect(call().status).toBe("running");
  expect(diffOf(call(finish("1")).edit)).toEqual([
    { kind: "kept", text: "a" },
    { kind: "removed", text: "b" },
    { kind: "added", text: "c" },
  ]);
  expect(call(finish("1", false))).toMatchObject({ status: "failed", edit: undefined });
  expect(call({ ...started, type: "run.resumed", after: "crashed" })).toMatchObject({
    status: "interrupted",
    edit: undefined,
  });
});

test("streamed text stays until the main thread's reply replaces it", () => {
  const [start, subagents, own] = stamped([
    started,
    reply("aside", [], { thread: "task-1" }),
    reply("Hello"),
  ]);
  const streaming = reduce(reduce(reduced([start]), { text: "He" }), { text: "l" });
  expect(reduced([subagents], streaming).streamed).toBe("Hel");
  expect(reduced([subagents, own], streaming)).toMatchObject({
    streamed: "",
    transcript: [{ kind: "notice" }, { thread: "task-1" }, { kind: "reply", text: "Hello" }],
  });
});

test("the panel says where the machine is, what passes, what is spent and what is asked", () => {
  const asking = (id) => ({
    type: "approval.requested",
    id,
    subject: "run it",
    detail: "",
    covers: [],
    until: "",
  });
  const working = [
    { type: "baseline.finished", ...verdict(2) },
    { type: "phase.started", phase: "act" },
    reply("Hi"),
    { type: "verify.finished", ...verdict(5) },
  ];
  const view = after(...working);
  expect([stateOf(view), passingOf(after())]).toEqual(["act", undefined]);
  expect(passingOf(view)).toEqual({ measure: "tests", passed: 5, total: 9, history: [2, 5], change: 3 });
  expect(gaugesOf(view)).toEqual([
    { limit: "cost", share: 0.25, used: "$0.25", total: "$1.00" },
    { limit: "steps", share: 0.25, used: "1", total: "4" },
  ]);
  const held = after(...working, asking("old"), { type: "approval.lapsed", id: "old" }, asking("new"));
  expect([stateOf(held), ...approvalsOf(held).map(({ id }) => id)]).toEqual(["waiting", "new", "old"]);
});

test("a view is no larger for a longer run", () => {
  const round = (round) => [
    { type: "round.started", round, brief: "" },
    reply("Hi"),
    { type: "verify.finished", ...verdict(round % 9), round },
    { type: "commit.finished", commit: "c", subject: "s" },
    { type: "context.replaced", thread, kept: 0, opening: "" },
  ];
  const size = (length) =>
    JSON.stringify(after(...Array.from({ length }, (_, at) => round(at + 1)).flat())).length;
  expect(size(2000)).toBeLessThan(1.1 * size(1000));
});

test("a real run gives one view, however it is cut up, sent, repeated or skimmed", async () => {
  const here = await world({ script: acting([{ ...FIX, text: "Mending it." }]) });
  const real = parseEvents((await here.cli(...RUN_TINY, "--json")).stdout);
  const whole = reduced(real);
  const place = fc.nat(real.length);
  const catchesUp = fc.property(place, place, (cut, overlap) => {
    const sent = JSON.parse(JSON.stringify(reduced(real.slice(0, cut))));
    expect(reduced(real.slice(Math.max(cut - overlap, 0)), sent)).toEqual(whole);
  });
  fc.assert(catchesUp, { seed: 8, numRuns: 40 });

  // Its one step is repeated into a long run, which ends in a long silence.
  const last = real.findIndex(({ type }) => type === "tool.finished") + 1;
  const step = real.slice(
    real.findLastIndex(({ type }, at) => at < last && type === "request.started"),
    last,
  );
  const lost = [step[0], { ...step[0], type: "request.failed", kind: "outage", reason: "", charged: true }];
  const ticks = Array(3000).fill({ ...real[0], type: "run.ticked" });
  vi.stubEnv("UNTILDONE_HOME", scratch());
  onTestFinished(() => vi.unstubAllEnvs());
  for (const [run, steps, silence] of [
    ["busy", 700, []],
    ["silent", 170, ticks],
  ]) {
    const events = [
      ...real.slice(0, last),
      ...lost,
      ...Array(steps).fill(step).flat(),
      ...silence,
      ...real.slice(last),
    ];
    const long = stamped(events).map((event) => RunEvent.parse(event));
    const folder = new RunFolder(run);
    mkdirSync(folder.path, { recursive: true });
    writeFileSync(folder.journal, long.map((event) => `${JSON.stringify(event)}\n`).join(""));
    const view = viewOf(run);
    expect(view).toEqual(reduced(long));
    expect(view.transcript).toHaveLength(MOST_ENTRIES);
    const [{ seq }] = view.transcript;
    expect(entriesBefore(run, seq)).toEqual(reduced(long.slice(0, seq - 1)).transcript);
  }
});
