import { afterEach, expect, test, vi } from "vitest";
import { echo, innerLoop } from "../support/inner-loop.ts";
import { inOrder, say } from "../support/script.ts";

afterEach(() => vi.useRealTimers());

const refusal = (status, message = "No.", more = {}) => ({ status, body: { error: { message, ...more } } });
const NO_QUOTA = refusal(429, "Out of quota", { code: "insufficient_quota" });
const sizeOf = ({ body }) => JSON.stringify(body).length / 4;
const holds = (request, text) => JSON.stringify(request.body).includes(text);
const times = (count, answer) => Array.from({ length: count }, (_, index) => answer(index));

/** A server that gives `answers` in order, except where `objects(request)` gives an error. */
async function against(objects, answers, options = {}) {
  const next = inOrder(answers);
  const script = (request) =>
    objects(request) || (request.phase === "compact" ? say("I echoed.") : next(request));
  const loop = await innerLoop({ script, ...options });
  const rewrites = () =>
    ["context.masked", "context.replaced", "reply.dropped"].flatMap(loop.all).map(({ type }) => type);
  const secondsWaited = () =>
    loop
      .all("run.waiting")
      .reduce((sum, { until, time }) => sum + (Date.parse(until) - Date.parse(time)) / 1000, 0);
  return { ...loop, rewrites, secondsWaited, failures: () => loop.all("request.failed").length };
}

test.for([
  ["an output filter", refusal(400, "Output blocked by content filtering policy")],
  [
    "the server's own check of a call",
    refusal(400, "Failed to call a function", { code: "tool_use_failed" }),
  ],
  ["a quota that is really a rate limit", NO_QUOTA],
  ["a key that is refused for a moment", refusal(401)],
  ["a model that is missing for a moment", refusal(404, "model not found")],
  ["a status that nobody uses", refusal(418)],
])("after %s, the same request is made again, and the run goes on", async ([, answer]) => {
  const loop = await against(() => false, [echo("a"), answer, echo("b")]);
  await loop.converse();
  const [, refused, again] = loop.server.requests;
  expect([again.body, loop.all("tool.finished").length, loop.rewrites()]).toEqual([refused.body, 2, []]);
});

test.for([
  ["an empty account from the start", [], NO_QUOTA, "Add credit"],
  ["an account that runs empty", [echo("a")], refusal(402), "Add credit"],
  ["a key that is revoked", [echo("a")], refusal(401), "Check the key"],
  ["a server that comes to refuse everything", [echo("a")], refusal(400, "Never."), "Never."],
])("%s fails within a minute, and the thread is kept for a resume", async ([, before, answer, words]) => {
  const loop = await against(() => false, [...before, ...Array(40).fill(answer)]);
  await expect(loop.converse()).rejects.toThrow(words);
  expect([loop.secondsWaited() > 10, loop.secondsWaited() < 50, loop.rewrites()]).toEqual([true, true, []]);
});

test.for([400, 500])(
  "a %i for every history that holds one reply drops that reply, and the model is told",
  async (status) => {
    const loop = await against(
      (request) => holds(request, "poison") && refusal(status, "Cannot parse"),
      [echo("kept"), echo("poison"), echo("b")],
    );
    await loop.converse();
    const { text } = loop.server.requests.at(-1);
    expect(text).toMatch(/kept.*Cannot parse.*calls \(echo\) were run.*Success: b/s);
    expect([loop.rewrites(), loop.all("run.warned").length]).toEqual([["reply.dropped"], 1]);
  },
);

test.for([
  ["hangs up on", { respond: (response) => response.destroy() }],
  ["seems to have no model for", refusal(400, "The model called a tool that does not exist")],
  ["quotes, in an error,", refusal(400, "Bad call", { failed_generation: 'say("context window")' })],
])("a server that %s every history with one reply in it gets one without", async ([, answer]) => {
  const loop = await against((request) => holds(request, "poison") && answer, [echo("poison"), echo("b")]);
  await loop.converse();
  expect([loop.rewrites(), loop.recorder.state.model.window]).toEqual([["reply.dropped"], 128_000]);
});

test("a request that is larger than a minute's allowance of tokens is made smaller, after the wait", async () => {
  const limit = { ...refusal(429, "Over 12000 input tokens a minute"), headers: { "retry-after": "30" } };
  const loop = await against(
    (request) => sizeOf(request) > 12_000 && limit,
    times(20, (index) => echo(`line ${index} `, 400)),
  );
  await loop.converse();
  expect(loop.all("tool.finished")).toHaveLength(20);
  expect([loop.failures() >= 4, loop.all("run.waiting").length]).toEqual([true, loop.failures()]);
});

test("where dropping a reply is not enough, the model gets a fresh context with the user's words", async () => {
  let isStrict = false;
  const tighten = () => {
    isStrict = true;
    return echo("b");
  };
  const loop = await against(
    (request) => isStrict && holds(request, "poison") && refusal(400),
    [echo("poison"), tighten],
  );
  await loop.converse("Keep the API.");
  expect(loop.server.requests.at(-1).messages).toMatchObject([
    { text: expect.stringContaining("Keep the API.") },
  ]);
  expect(loop.rewrites()).toEqual(["context.replaced"]);
});

test("an outage of 500s costs the thread nothing, though changed requests are tried during it", async () => {
  const isDown = () => loop.all("tool.finished").length === 1 && loop.all("run.waiting").length < 14;
  const loop = await against(() => isDown() && refusal(500), [echo("a")]);
  await loop.converse();
  const { requests } = loop.server;
  expect(new Set(requests.slice(1).map(({ text }) => text)).size).toBeGreaterThan(2);
  expect([requests.at(-1).body, loop.rewrites()]).toEqual([requests[1].body, []]);
});

test.for([400, 422, 500])("a %i in unknown words for large prompts teaches the window", async (status) => {
  const loop = await against(
    (request) => sizeOf(request) > 12_000 && refusal(status, "E1210"),
    times(70, (index) => echo(`line ${index} `, 400)),
  );
  await loop.converse();
  expect(loop.all("tool.finished")).toHaveLength(70);
  expect(loop.recorder.state.model.window).toBeGreaterThan(10_000);
  expect(loop.recorder.state.model.window).toBeLessThan(13_500);
  expect(loop.failures()).toBeLessThanOrEqual(8);
});

test("two refusals in a row that only seem to be about size leave the window as it was", async () => {
  const reading = times(8, () => echo("word ", 1000));
  const loop = await against(
    () => false,
    [...reading, refusal(400), refusal(400), ...reading, ...reading, refusal(400), refusal(400)],
  );
  await loop.converse();
  expect([loop.rewrites().length, loop.recorder.state.model.window]).toEqual([2, 128_000]);
});

test.for([
  [500, "Conversation roles must alternate user/assistant/user/assistant/..."],
  [400, "Template error"],
])(
  "a template that answers %i (%s) to roles out of turn gets them in turn from then on",
  async ([status, message]) => {
    const isOutOfTurn = ({ messages }) => /(tool|user),user/.test(messages.map(({ role }) => role).join());
    const interrupted = (text) => () => {
      for (const said of ["Round over.", text])
        loop.recorder.record({ type: "message.added", thread: "main", from: "untildone", text: said });
      return echo(text);
    };
    const loop = await against(
      (request) => isOutOfTurn(request) && refusal(status, message),
      times(6, (index) => interrupted(`step ${index}`)),
    );
    await loop.converse();
    expect([loop.failures() <= 4, loop.rewrites()]).toEqual([true, []]);
    expect(loop.server.requests.at(-1).last).toBe("Round over.\n\nstep 5");
  },
);

test.for([
  ["stream_options", "vllm/qwen3", "Unknown field: stream_options"],
  ["stream_options", "vllm/qwen3", "Bad request"],
  ["reasoning_content", "llamacpp/qwen3", "property 'reasoning_content' is unsupported"],
  ["reasoning_content", "llamacpp/qwen3", "Bad request"],
  [
    "cache_control",
    "openrouter/anthropic/claude-sonnet-4.5",
    "cache_control: Extra inputs are not permitted",
  ],
  ["adaptive", "anthropic/claude-sonnet-5", "adaptive thinking is not supported on this model"],
  ["64000", "anthropic/claude-opus-4-1", "max_tokens: 64000 > 32000, which is the most that it allows"],
  ['"system"', "vllm/gemma", "System role not supported"],
])("%s is left out for %s once it has answered: %s", async ([field, model, message]) => {
  const provider = model.split("/")[0];
  const steps = times(6, () => ({ ...echo("a"), thinking: provider === "llamacpp" ? "Hmm." : undefined }));
  const loop = await against((request) => holds(request, field) && refusal(400, message), steps, {
    provider,
    settings: { model },
  });
  await loop.converse();
  expect([loop.all("tool.finished").length, loop.failures(), loop.rewrites()]).toEqual([6, 2, []]);
  expect(loop.all("run.warned").at(-1).message).toContain("now go without");
});

test("a model that refuses all hands over to the fallback, and gets another chance ten minutes of work later", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  let isRefusing = false;
  const loop = await against(({ body }) => isRefusing && body.model === "scripted" && refusal(400), [], {
    settings: { fallback_model: "spare" },
  });
  await loop.converse();
  isRefusing = true;
  await loop.converse();
  isRefusing = false;
  vi.setSystemTime(Date.now() + 11 * 60_000);
  await loop.converse();
  await loop.converse();
  expect(loop.all("model.chosen").map(({ name }) => name)).toEqual(["scripted", "spare", "scripted"]);
});

test("when the fallback refuses too, the run fails", async () => {
  const loop = await against(
    ({ messages }) => (messages.length > 1 || loop.failures() ? refusal(400, "Never.") : false),
    [echo("a")],
    { settings: { fallback_model: "spare" } },
  );
  await expect(loop.converse()).rejects.toThrow("spare answered 400: Never.");
});

test("a model whose every reply is cut off hands over to the fallback", async () => {
  const cutOff = ({ body }) => body.model === "scripted" && { text: "And so", finish: "length" };
  const loop = await against(cutOff, [], { settings: { fallback_model: "spare" } });
  await loop.converse();
  expect(loop.all("model.chosen").map(({ name }) => name)).toEqual(["scripted", "spare"]);
});
