import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { echo, innerLoop } from "../support/inner-loop.ts";
import { call, inOrder, say } from "../support/script.ts";

const MODELS = {
  openai: "openai/gpt-5",
  anthropic: "anthropic/claude-sonnet-4-6",
  deepseek: "deepseek/deepseek-flash",
  openrouter: "openrouter/anthropic/claude-sonnet-4.5",
  gemini: "gemini/gemini-2.5-pro",
  mistral: "mistral/mistral-large-latest",
  ollama: "ollama/qwen3",
  llamacpp: "llamacpp/qwen3",
  vllm: "vllm/qwen3",
};
const ONE_OF_EACH_WIRE = ["openai", "anthropic", "llamacpp"];

const loopOf = (provider, answers, { settings, ...options } = {}) =>
  innerLoop({
    provider,
    script: inOrder(answers),
    settings: { model: MODELS[provider], ...settings },
    ...options,
  });
const both = { text: "Two at once.", calls: [...echo("a").calls, ...echo("b").calls] };
const resultsIn = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ text }) => text);

describe.for(Object.keys(MODELS))("%s", (provider) => {
  test("takes its own key, and gets back its calls and reasoning as it demands", async () => {
    const loop = await loopOf(provider, [{ ...both, thinking: "First, both." }, echo("c"), say("Done.")]);
    await loop.converse();
    await loop.converse("And again.");
    const { headers, body } = loop.server.requests[0];
    expect(headers.authorization ?? `Bearer ${headers["x-api-key"]}`).toBe(`Bearer the-key-of-${provider}`);
    expect(headers).toMatchObject({ "x-untildone-run": "r1", "x-untildone-phase": "act" });
    expect(`${provider}/${body.model}`).toBe(MODELS[provider]);
    expect(resultsIn(loop.server.requests.at(-1))).toEqual(["Success: a", "Success: b", "Success: c"]);
  });

  test("accepts any history that another model left", async () => {
    const loop = await loopOf(provider, []);
    const text = fc.oneof(fc.constantFrom("", " ", "\ud83d"), fc.string({ unit: "binary", maxLength: 8 }));
    const json = fc.oneof(
      fc.json({ maxDepth: 1 }),
      fc.constantFrom("", '{"\\udc00":"\\ud83d \\ud83d\\ude00 \\\\ud83d"}', '{"a":', '{"constructor":{}}'),
    );
    const step = fc.record({
      text,
      said: fc.option(text),
      calls: fc.array(fc.tuple(text, json), { maxLength: 3 }),
    });
    const { record } = loop.recorder;
    const thread = "main";
    record({ type: "message.added", thread, from: "user", text: "Begin." });
    for (const [seq, { text, said, calls: made }] of fc.sample(step, { seed: 6, numRuns: 60 }).entries()) {
      const calls = made.map(([name, json], index) => ({
        id: `functions.${name}:${seq}:${index}`,
        name,
        arguments: json,
      }));
      const usage = { input: 1, output: 1, cached: 0, estimated: true };
      const reasoning = {
        by: "another model",
        data: [{ at: 0, item: { type: "thinking", thinking: "foreign" } }],
      };
      record({ type: "reply.received", thread, text, calls, reasoning, cut_off: false, usage, cost: null });
      if (said !== null || calls.length === 0)
        record({ type: "message.added", thread, from: "user", text: said ?? "" });
      for (const { id, name } of calls)
        record({ type: "tool.finished", thread, call: id, name, ok: false, text, output: "1" });
    }
    await loop.converse();
    expect(loop.server.requests).toHaveLength(1);
    expect(JSON.stringify(loop.server.requests[0].body)).not.toContain("foreign");
  });

  test("teaches us its window by overflowing, and the step is retried smaller", async () => {
    const steps = Array.from({ length: 8 }, () => echo("word ", 1000));
    const script = inOrder(steps);
    const loop = await loopOf(provider, [], {
      window: 8000,
      mayRefuse: true,
      script: (request) => (request.phase === "compact" ? say("I echoed.") : script(request)),
    });
    await loop.converse();
    expect([loop.server.refusals.length, loop.recorder.state.model.window]).toEqual([1, 8000]);
    expect(loop.all("tool.finished")).toHaveLength(8);
  });
});

describe.for(ONE_OF_EACH_WIRE)("on the wire of %s", (provider) => {
  test("a stream with no finish reason is retried and charged, and its calls are not run", async () => {
    const loop = await loopOf(provider, [{ ...echo("half"), cut: true }]);
    await loop.converse();
    expect(loop.all("request.failed")).toMatchObject([{ kind: "outage", charged: true }]);
    expect(loop.all("tool.started")).toEqual([]);
    expect(loop.recorder.state.spent).toMatchObject({ steps: 1, estimated: true });
  });

  test("a stream that falls silent is given up and retried", async () => {
    const script = inOrder([{ ...say("So"), stall: true }]);
    const loop = await loopOf(provider, [], { script, settings: { idle_timeout: 1 } });
    await loop.converse();
    expect(loop.all("run.waiting")[0].reason).toContain("nothing came for 1s");
  });

  test("a reply cut off by its length is not run, not replayed, and does not end the turn", async () => {
    const cut = { calls: [...echo("whole").calls, { name: "echo", args: '{"text": "ha' }], finish: "length" };
    const loop = await loopOf(provider, [cut, { ...say("I was say"), finish: "length" }, say("Done.")]);
    await loop.converse();
    expect(loop.all("tool.started")).toEqual([]);
    expect(loop.server.requests.map(({ last }) => last.includes("cut off"))).toEqual([false, true, true]);
  });

  test("arguments that are not JSON get an error, and the history stays valid", async () => {
    const loop = await loopOf(provider, [call("echo", '{"text": '), say("Done.")]);
    await loop.converse();
    expect(loop.server.requests[1].last).toMatch(/^Failure: .*JSON/s);
  });

  test("cached, written and reasoning tokens are counted once each", async () => {
    const usage = { input: 1000, cached: 700, written: 200, output: 90, reasoning: 50 };
    const loop = await loopOf(provider, [{ ...say("Done."), usage }]);
    await loop.converse();
    const expected = {
      input: 1000,
      cached: 700,
      cache_write: 200,
      output: 90,
      reasoning: 50,
      estimated: false,
    };
    expect(loop.all("reply.received")[0].usage).toEqual(expected);
    expect(loop.recorder.state.spent).toMatchObject({ tokens: 1090, cached_share: 0.7, estimated: false });
  });

  test("usage that never comes is estimated, and marked so", async () => {
    const loop = await loopOf(provider, [{ ...say("word ".repeat(300)), usage: false }]);
    await loop.converse();
    const { usage } = loop.all("reply.received")[0];
    expect([usage.estimated, usage.input > 30, usage.output > 300]).toEqual([true, true, true]);
  });

  test("a reply far longer than any model's is cut off, and little of it is kept", async () => {
    const loop = await loopOf(provider, [say("x".repeat(2_100_000))]);
    await loop.converse();
    const [{ cut_off, text }] = loop.all("reply.received");
    expect([cut_off, text.length < 2000]).toEqual([true, true]);
  });

  test("reasoning that the provider no longer accepts is dropped, and the step is retried", async () => {
    const refusal = { status: 400, body: { error: { message: "Invalid `signature` in `thinking` block" } } };
    const loop = await loopOf(provider, [{ ...say("One."), thinking: "Hmm." }, refusal]);
    await loop.converse();
    await loop.converse();
    const sizes = loop.server.requests.map(({ body }) => JSON.stringify(body).length);
    expect(sizes[2]).toBeLessThan(sizes[1]);
  });
});

test("a run goes on through every wire, and reasoning returns only to the model that gave it", async () => {
  const thinking = ["Of the first.", "Of the second.", "Of the third."];
  const loop = await loopOf(
    "deepseek",
    thinking.flatMap((thought) => [{ ...say("Ok."), thinking: thought }]),
  );
  for (const next of [MODELS.anthropic, MODELS.openai, MODELS.deepseek]) {
    await loop.converse();
    await loop.switchTo(next);
  }
  await loop.converse();
  const sent = loop.server.requests.map(({ body }) =>
    JSON.stringify(body).match(/Of the \w+|signature|encrypted_content"/g),
  );
  expect(sent).toEqual([null, null, ['encrypted_content"'], ["Of the first"]]);
});

test.for([
  ["openai", "high", { reasoning: { effort: "high" }, store: false, prompt_cache_key: "r1" }],
  ["anthropic", "max", { thinking: { type: "adaptive" }, output_config: { effort: "max" } }],
  ["anthropic", "low", { thinking: { type: "enabled", budget_tokens: 2048 } }, "anthropic/claude-haiku-4-5"],
  ["anthropic", undefined, { thinking: { type: "adaptive" }, max_tokens: 64_000 }],
  [
    "anthropic",
    undefined,
    { thinking: { type: "enabled", budget_tokens: 8192 } },
    "anthropic/claude-haiku-4-5",
  ],
  ["openai", undefined, { reasoning: { effort: "medium" } }],
  ["openrouter", undefined, { reasoning: { effort: "medium" } }],
  ["mistral", "high", { reasoning_effort: "high", prompt_cache_key: "r1" }],
  ["deepseek", "none", { thinking: { type: "disabled" } }],
  ["openrouter", "low", { reasoning: { effort: "low" } }],
  ["gemini", "medium", { reasoning_effort: "medium" }],
])(
  "%s is told the effort %s in its own words",
  async ([provider, effort, fields, model = MODELS[provider]]) => {
    const loop = await loopOf(provider, [], { settings: { effort, model } });
    await loop.converse();
    expect(loop.server.requests[0].body).toMatchObject(fields);
  },
);

test("with the effort none, Claude is not sent the setting that some of its models refuse", async () => {
  const loop = await loopOf("anthropic", [], {
    settings: { effort: "none", model: "anthropic/claude-opus-5-5" },
  });
  await loop.converse();
  const { thinking, output_config } = loop.server.requests[0].body;
  expect([thinking, output_config]).toEqual([undefined, { effort: "low" }]);
});

test("Claude's signed thinking is replayed only while all before it is unchanged", async () => {
  const steps = Array.from({ length: 12 }, (_, index) => ({
    ...say(`Reply ${index}.`),
    thinking: `Thought ${index}.`,
  }));
  const loop = await loopOf("anthropic", [steps[0], echo("word ", 100), say("Seen."), ...steps.slice(1)]);
  for (let turn = 0; turn < 3; turn++) await loop.converse();
  loop.recorder.record({
    type: "context.masked",
    thread: "main",
    outputs: [loop.all("tool.finished")[0].output],
  });
  for (let turn = 0; turn < 2; turn++) await loop.converse();
  expect(JSON.stringify(loop.server.requests.at(-1).body).match(/Thought \d/g)).toEqual([
    "Thought 0",
    "Thought 2",
  ]);
});

test.for([
  ["claude-sonnet-5", true],
  ["bedrock/us.anthropic.claude-opus-5-v1", true],
  ["qwen3", false],
])("behind a gateway, %s gets marks to cache up to: %s", async ([model, isMarked]) => {
  const files = { providers: (base_url) => ({ gateway: { base_url } }) };
  const loop = await innerLoop({ script: inOrder([]), settings: { model: `gateway/${model}` }, files });
  await loop.converse();
  expect(JSON.stringify(loop.server.requests[0].body.messages.at(-1)).includes("cache_control")).toBe(
    isMarked,
  );
});

test.for([
  [{ is_byok: true, cost_details: { upstream_inference_cost: 5 } }, 5.25],
  [{ cost_details: { upstream_inference_cost: 5 } }, 5.25],
  [{ is_byok: false, cost_details: { upstream_inference_cost: 0.25 } }, 0.25],
  [{ cost_details: { upstream_inference_cost: null } }, 0.25],
])("with OpenRouter's cost of 0.25 and %j, the run is charged %d", async ([more, cost]) => {
  const loop = await loopOf("openrouter", [{ ...say("Done."), usage: { cost: 0.25, more } }]);
  await loop.converse();
  expect(loop.recorder.state.spent.cost).toBe(cost);
});

test("OpenAI's refusal of tools with reasoning on the chat wire names the other wire", async () => {
  const loop = await loopOf("openai", [], { settings: { wire: "chat", effort: "high" }, mayRefuse: true });
  await expect(loop.converse()).rejects.toThrow("Use --wire responses.");
});

test.for([
  ["openai", "max_completion_tokens"],
  ["ollama", "max_tokens"],
])("%s gets the limit on a summary as %s", async ([provider, field]) => {
  const steps = inOrder(Array.from({ length: 40 }, () => ({ ...echo("a"), text: "word ".repeat(200) })));
  const script = (request) => (request.phase === "compact" ? say("I echoed.") : steps(request));
  const loop = await loopOf(provider, [], { script, settings: { wire: "chat", context_window: 8000 } });
  await loop.converse();
  const { body } = loop.server.requests.find(({ phase }) => phase === "compact");
  expect(Object.keys(body).filter((key) => key.startsWith("max_"))).toEqual([field]);
});

test("Anthropic's cache is marked at the system text, this prompt's end and the last one's", async () => {
  const loop = await loopOf("anthropic", [echo("a"), both]);
  await loop.converse();
  const { system, messages } = loop.server.requests[2].body;
  const marked = [system, ...messages.map(({ content }) => content)].map(
    (blocks) => "cache_control" in blocks.at(-1),
  );
  expect(marked).toEqual([true, false, false, true, false, true]);
});

test("OpenRouter is asked to cache for Anthropic's models, and its own figure is the cost", async () => {
  const loop = await loopOf(
    "openrouter",
    [echo("a"), say("Done.")].map((answer) => ({ ...answer, usage: { cost: 0.25 } })),
  );
  await loop.converse();
  const marked = loop.server.requests[1].body.messages.map(({ content }) =>
    Boolean(content?.[0].cache_control),
  );
  expect([marked, loop.recorder.state.spent.cost]).toEqual([[true, false, false, true], 0.5]);
});

test.for([
  ["deepseek", { cached: 700 }, { cached: 700 }],
  ["gemini", { output: 90, reasoning: 50 }, { output: 90, reasoning: 50 }],
])("%s's own way of counting is understood", async ([provider, usage, expected]) => {
  const loop = await loopOf(provider, [{ ...say("Done."), usage: { input: 1000, ...usage } }]);
  await loop.converse();
  expect(loop.all("reply.received")[0].usage).toMatchObject(expected);
});

test("Ollama's reasoning is kept apart from its text, and goes back in its own field", async () => {
  const loop = await loopOf("ollama", [{ ...echo("a"), thinking: "Let me see." }]);
  await loop.converse();
  expect(loop.server.requests[1].body.messages[2]).toMatchObject({ content: null, reasoning: "Let me see." });
});

test("a server that counts far fewer tokens than it was sent gets one warning", async () => {
  const dropping = Array.from({ length: 12 }, () => ({ ...echo("word ", 1000), usage: { input: 4096 } }));
  const loop = await loopOf("ollama", [...dropping, { ...say("Done."), usage: { input: 4096 } }]);
  await loop.converse();
  expect(loop.all("run.warned")).toMatchObject([
    { message: expect.stringContaining("OLLAMA_CONTEXT_LENGTH") },
  ]);
});

test("a reply whose stream stays open after its end is taken, without its usage", async () => {
  const events = [{ choices: [{ delta: { content: "Done." }, finish_reason: "stop" }] }];
  const loop = await loopOf("vllm", [{ events, stall: true }]);
  await loop.converse();
  expect(loop.all("reply.received")).toMatchObject([{ text: "Done.", usage: { estimated: true } }]);
});

test("calls with no id, or with one used before, get their own", async () => {
  const withId = (id) => ({ calls: both.calls.map((one) => ({ ...one, id })) });
  const loop = await loopOf("vllm", [withId(""), withId("call_0"), withId("call_0")]);
  await loop.converse();
  expect(new Set(loop.all("tool.started").map(({ call }) => call)).size).toBe(6);
});

test("a server that sends the whole reply at once is understood", async () => {
  const tool_calls = ["a", "b"].map((text) => ({
    id: text,
    function: { name: "echo", arguments: { text, times: 1 } },
  }));
  const whole = {
    status: 200,
    body: { choices: [{ message: { content: null, tool_calls }, finish_reason: "stop" }] },
  };
  const loop = await loopOf("vllm", [whole]);
  await loop.converse();
  expect(resultsIn(loop.server.requests[1])).toEqual(["Success: a", "Success: b"]);
});

test("a user's provider gets its headers and body, and nothing that is meant for another", async () => {
  vi.stubEnv("OPENAI_ORG_ID", "org-private");
  vi.stubEnv("TEAM_TOKEN", "team-secret");
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is how a header names a variable
  const own = { headers: { "X-Team": "Token ${TEAM_TOKEN}" }, body: { temperature: 0.2 } };
  const files = { providers: (base_url) => ({ own: { base_url, ...own } }) };
  const loop = await innerLoop({ script: inOrder([]), settings: { model: "own/org/model" }, files });
  await loop.converse();
  const [{ headers, body }] = loop.server.requests;
  expect([headers["x-team"], body.model, body.temperature]).toEqual(["Token team-secret", "org/model", 0.2]);
  expect(JSON.stringify(headers)).not.toMatch(/authorization|the-key|org-private/);
});
