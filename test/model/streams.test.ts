import fc from "fast-check";
import { expect, test } from "vitest";
import { joinArguments } from "../../src/model/wires/call-arguments.ts";
import { RepetitionWatch } from "../../src/model/wires/repetition.ts";
import { echo, innerLoop } from "../support/inner-loop.ts";
import { inOrder } from "../support/script.ts";
import { frame } from "../support/scripted-server.ts";

const ARGS = '{"text":"a","times":2}';
const delta = (delta, finish_reason) => ({ choices: [{ delta, finish_reason }] });
const piece = (json, more) =>
  delta({ tool_calls: [{ index: 0, id: "c1", function: { name: "echo", arguments: json }, ...more }] });
const FINISH = delta({}, "tool_calls");

async function after(answer, model) {
  const loop = await innerLoop({ script: inOrder([answer]), settings: model && { model } });
  await loop.converse();
  return { ...loop, results: loop.all("tool.finished").map(({ ok, text }) => (ok ? text : "failed")) };
}

test.for([
  [
    "an empty object before the arguments",
    [piece("{}"), piece(ARGS.slice(0, 9)), piece(ARGS.slice(9)), FINISH],
  ],
  ["an empty object after them", [piece(ARGS), piece("{}"), FINISH]],
  ["the arguments again at the end", [piece(ARGS.slice(0, 9)), piece(ARGS.slice(9)), piece(ARGS), FINISH]],
  [
    "all of the arguments so far in each piece",
    [piece(ARGS.slice(0, 4)), piece(ARGS.slice(0, 9)), piece(ARGS), FINISH],
  ],
  ["a new id with each piece", [piece(ARGS.slice(0, 9)), piece(ARGS.slice(9), { id: "c2" }), FINISH]],
  ["its end mark and no finish reason", [piece(ARGS), "[DONE]"]],
])("a stream with %s runs the call", async ([, events]) => {
  const { results, all } = await after({ events });
  expect([results, all("request.failed")]).toEqual([["aa"], []]);
});

test.for([
  ["a whole call and nothing after it", [piece(ARGS)]],
  ["half a call and its end mark", [piece(ARGS.slice(0, 9)), "[DONE]"]],
  ["only its end mark", [delta({ role: "assistant" }), "[DONE]"]],
  ["the end mark only inside its text", [delta({ content: "\ndata: [DONE]\n" })]],
])("a stream with %s counts as cut, and is asked for again", async ([, events]) => {
  const { results, all } = await after({ events });
  expect([results, all("request.failed")]).toMatchObject([[], [{ kind: "outage" }]]);
});

test("two different sets of arguments for one call are put to the model", async () => {
  expect((await after({ events: [piece(ARGS), piece('{"text":"b","times":1}'), FINISH] })).results).toEqual([
    "failed",
  ]);
});

test("arguments that are sent properly are never changed, however they are split", () => {
  const object = fc.dictionary(
    fc.string(),
    fc.oneof(fc.constantFrom({}, "{}{}"), fc.jsonValue({ maxDepth: 2 })),
  );
  fc.assert(
    fc.property(object, fc.integer({ min: 1, max: 9 }), (value, size) => {
      const json = JSON.stringify(value);
      const pieces = json.match(new RegExp(`.{1,${size}}`, "gs"));
      expect([joinArguments(pieces), joinArguments(["{}", ...pieces])]).toEqual([json, json]);
    }),
    { seed: 19 },
  );
});

test.for([
  [
    "anthropic/claude-sonnet-5",
    [
      {
        type: "content_block_start",
        index: 0,
        content_block: { type: "tool_use", id: "c1", name: "echo", input: JSON.parse(ARGS) },
      },
      { type: "content_block_stop", index: 0 },
      { type: "message_stop" },
    ],
  ],
  [
    "openai/gpt-5",
    [
      {
        type: "response.completed",
        response: { output: [{ type: "function_call", call_id: "c1", name: "echo", arguments: ARGS }] },
      },
    ],
  ],
])("a gateway's call for %s that comes all at once is run", async ([model, events]) => {
  expect((await after({ events }, model)).results).toEqual(["aa"]);
});

test.for([
  ["reasoning", undefined, () => delta({ reasoning_content: "Wait, let me check the file again. " })],
  [
    "reasoning that counts",
    undefined,
    (count) => delta({ reasoning: `Try ${count} failed, so on to ${count + 1}. ` }),
  ],
  ["text", undefined, () => delta({ content: "I will now fix it.\n" })],
  ["arguments", undefined, () => piece(" \n".repeat(40))],
  [
    "reasoning on the Responses wire",
    "openai/gpt-5",
    () => ({ type: "response.reasoning_text.delta", delta: "Hmm, but wait. " }),
  ],
])("endless %s is cut off early, and the model is asked again", async ([, model, eventAt]) => {
  const events = Array.from({ length: 1500 }, (_, count) => eventAt(count));
  const { all, server } = await after(
    { respond: (response) => response.write(events.map(frame).join("")) },
    model,
  );
  expect(all("reply.received").map(({ cut_off }) => cut_off)).toEqual([true, false]);
  expect(server.requests[1].last).toContain("kept repeating");
});

test("long text that says something new is not taken for a loop", () => {
  const watch = new RepetitionWatch({ shortest: 8000, ignoresNumbers: true });
  for (const words of fc.sample(fc.lorem({ maxCount: 4 }), { seed: 19, numRuns: 5000 })) {
    watch.add(`  expect(result).toBe("${words}");\n`);
    expect(watch.isLooping).toBe(false);
  }
});

test.for(["openai/gpt-5", "anthropic/claude-sonnet-5", "vllm/qwen3"])(
  "a call that %s was stopped from finishing by a filter is not run",
  async (model) => {
    const { results, all } = await after({ ...echo("a"), finish: "content_filter" }, model);
    expect([results, all("request.failed")]).toMatchObject([[], [{ kind: "refused", charged: true }]]);
  },
);
