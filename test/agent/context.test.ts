import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { echo, innerLoop } from "../support/inner-loop.ts";
import { inOrder, phases, say } from "../support/script.ts";

const times = (count, answer) => Array.from({ length: count }, (_, index) => answer(index));
const reading = (count) => times(count, (index) => echo(`result ${index} `, 400));
/** Its own words fill the context, and no mask frees those. */
const talking = (count) =>
  times(count, (index) => ({ ...echo(`result ${index}`), text: "Thinking aloud. ".repeat(80) }));
const loopOf = (answers, { compact, ...options } = {}) =>
  innerLoop({ script: phases({ act: inOrder(answers), compact }), ...options });
const largestIn = ({ server }) =>
  Math.max(...server.requests.map(({ body }) => JSON.stringify(body).length / 4));

test("old results are masked in one batch, with pointers to their text, and nothing is summarised", async () => {
  const loop = await loopOf(reading(50));
  await loop.converse();
  const [{ outputs }, ...later] = loop.all("context.masked");
  expect([outputs.length > 20, later, loop.all("context.replaced")]).toEqual([true, [], []]);
  expect(loop.server.requests.at(-1).text).toContain(`output:${outputs[0]}]`);
  expect(readFileSync(loop.outputs.pathOf(outputs[0]), "utf8")).toBe("result 0 ".repeat(400));
});

test.for([
  [undefined, 120_000],
  [20_000, 20_000],
])(
  "in a window of a million, a working size of %s keeps the prompt near %i",
  async ([working_size, size]) => {
    const steps = times(size / 2000, () => ({ ...echo("a"), text: "word ".repeat(3000) }));
    const loop = await loopOf(steps, { window: 1e6, settings: { context_window: 1e6, working_size } });
    await loop.converse();
    expect(largestIn(loop)).toBeGreaterThan(size * 0.9);
    expect(largestIn(loop)).toBeLessThan(size + 5000);
  },
);

test("a summary is asked for with the cached prompt, and the newest steps and the user's words follow it", async () => {
  const loop = await loopOf(talking(20), { settings: { context_window: 8000 }, window: 8000 });
  await loop.converse("Never touch the API.");
  const { requests } = loop.server;
  const at = requests.findIndex(({ phase }) => phase === "compact");
  const [before, asking, after] = requests.slice(at - 1);
  expect(asking.messages.slice(0, before.messages.length)).toEqual(before.messages);
  expect(after.messages[0].text).toMatch(/I was mending the code[\s\S]*Never touch the API\./);
  expect(after.messages.slice(-4)).toEqual(asking.messages.slice(-5, -1));
});

test.for([
  ["is empty", say("")],
  ["is a call", { ...echo("a"), text: "Let me look." }],
  ["is refused", { status: 400 }],
  ["keeps failing", { status: 500 }],
  ["overflows", { status: 413 }],
])("when the summary %s, one is built from the journal", async ([, answer]) => {
  const loop = await loopOf(talking(20), { settings: { context_window: 8000 }, compact: () => answer });
  await loop.converse();
  expect(loop.all("context.replaced")[0].opening).toMatch(/- echo \{"text":"result \d+","times":1\}: ok/);
  expect(loop.all("tool.finished")).toHaveLength(20);
});

test("an overflow that names no window is retried smaller until it fits", async () => {
  const act = inOrder(reading(30));
  const script = (request) => (request.text.length > 40_000 ? { status: 413 } : phases({ act })(request));
  const loop = await innerLoop({ script });
  await loop.converse();
  expect(loop.all("tool.finished")).toHaveLength(30);
  expect(loop.all("request.failed").length).toBeLessThanOrEqual(2);
});

test("text that is twice as dense as we guess is measured by the provider's count", async () => {
  const act = phases({ act: inOrder(reading(30)) });
  const counts = [];
  const script = (request) => {
    counts.push(Math.ceil(JSON.stringify(request.body).length / 1.5));
    return { ...act(request), usage: { input: counts.at(-1) } };
  };
  const loop = await innerLoop({ script, settings: { context_window: 16_000 } });
  await loop.converse();
  expect(Math.max(...counts)).toBeLessThan(16_000);
});

test("a message larger than the window is cut to fit, and says where the rest is", async () => {
  const loop = await loopOf([], { window: 8000, mayRefuse: true });
  await loop.converse(`Begin ${"and go on ".repeat(10_000)}to the end.`);
  expect(loop.server.requests.at(-1).last).toMatch(/Begin[\s\S]*output:\d+[\s\S]*to the end\./);
});

test("whatever the steps, a window of 8,000 never overflows and the task is in every request", async () => {
  const size = fc.oneof(fc.nat(40), fc.nat(600), fc.constant(20_000));
  const step = fc.tuple(fc.nat(300), fc.array(size, { minLength: 1, maxLength: 12 }));
  const steps = fc.sample(step, { seed: 8, numRuns: 150 }).map(([words, sizes]) => ({
    text: "word ".repeat(words),
    calls: sizes.flatMap((count) => echo("line\n", count).calls),
  }));
  const loop = await loopOf(steps, { window: 8000, settings: { context_window: 8000 } });
  await loop.converse("The one task.");
  expect(loop.recorder.state.spent.steps).toBe(151);
  expect(loop.server.requests.filter(({ text }) => !text.includes("The one task."))).toEqual([]);
});
