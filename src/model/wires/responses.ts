import OpenAI from "openai";
import * as z from "zod";
import { diagnose } from "../diagnose.ts";
import type { Endpoint } from "../endpoint.ts";
import { Exchange } from "../http/exchange.ts";
import type { ModelRequest } from "../model.ts";
import { joinArguments } from "./call-arguments.ts";
import { dataUrlOf, type Sendable, toolsOf, translator, wellFormed } from "./history.ts";
import { PartialReply, type Placed, weave } from "./partial-reply.ts";
import { allows, type Complete, maybe, Tokens } from "./wire.ts";

type Item = OpenAI.Responses.ResponseInputItem;

/** What goes back with a reply: its reasoning items, and the phase that the model gave its text. */
interface ResponsesReasoning {
  items: Placed<Item>[];
  phase?: "commentary" | "final_answer";
}

const OutputItem = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("function_call"),
    call_id: z.string(),
    name: z.string(),
    arguments: z.string(),
  }),
  z.object({
    type: z.literal("message"),
    phase: maybe(z.enum(["commentary", "final_answer"])),
    content: maybe(z.array(z.object({ text: maybe(z.string()) }))),
  }),
  z.looseObject({ type: z.literal("reasoning"), content: z.array(z.unknown()).nullish() }),
]);

const Ended = z.object({
  error: z.unknown().optional(),
  output: maybe(z.array(maybe(OutputItem))),
  incomplete_details: maybe(z.object({ reason: z.string() })),
  usage: maybe(
    z.object({
      input_tokens: Tokens,
      output_tokens: Tokens,
      input_tokens_details: maybe(z.object({ cached_tokens: Tokens, cache_write_tokens: Tokens })),
      output_tokens_details: maybe(z.object({ reasoning_tokens: Tokens })),
    }),
  ),
});

const Event = z.object({
  type: z.string(),
  delta: maybe(z.string()),
  item: maybe(OutputItem),
  response: maybe(Ended),
});

/** These do not reason, and refuse to be asked for their reasoning. */
const WITHOUT_REASONING = /^(gpt-[34]|chatgpt)/;

const translated = translator(toWire);

/** OpenAI's Responses API. Nothing is stored there: the journal holds the reasoning, encrypted. */
export const completeResponses: Complete = async (connection, request) => {
  const body = bodyOf(connection, request);
  const partial = new PartialReply(connection, request);
  const reasoning: ResponsesReasoning = { items: [] };

  let hasItems = false;

  const take = (raw: unknown): void => {
    const { type = "", delta, item, response } = Event.safeParse(raw).data ?? {};
    if (type === "error" || type === "response.failed") {
      throw diagnose({ status: 200, headers: {}, text: JSON.stringify(response?.error ?? raw) }, connection);
    }
    if (type === "response.output_text.delta" || type === "response.refusal.delta") partial.say(delta);
    else if (delta) partial.counted(type.includes("reasoning") ? "reasoning" : "arguments", delta);
    if (type === "response.output_item.done" && item) {
      hasItems = true;
      takeItem(item, partial, reasoning);
    }
    if (!response || (type !== "response.completed" && type !== "response.incomplete")) return;
    // Some gateways give the items only here.
    if (!hasItems) for (const item of response.output ?? []) if (item) takeItem(item, partial, reasoning);
    takeEnd(response, partial);
  };
  await new Exchange(connection, request, partial.receiver(take)).read((options) =>
    new OpenAI({ ...options, baseURL: connection.baseUrl }).responses.create(body),
  );
  return partial.finish(reasoning.items.length > 0 || reasoning.phase ? reasoning : undefined);
};

function takeItem(
  item: z.infer<typeof OutputItem>,
  partial: PartialReply,
  reasoning: ResponsesReasoning,
): void {
  if (item.type === "function_call")
    partial.calls.push({ id: item.call_id, name: item.name, arguments: joinArguments([item.arguments]) });
  else if (item.type === "message") {
    reasoning.phase = item.phase;
    if (partial.text === "") partial.say(item.content?.map(({ text }) => text).join(""));
  }
  // With only an id, the item would be looked for in a store that we do not use.
  else if (item.encrypted_content || item.content?.length) {
    const { status, ...replayed } = item;
    reasoning.items.push({ at: partial.parts, item: replayed as unknown as Item });
  }
}

function takeEnd({ usage, incomplete_details }: z.infer<typeof Ended>, partial: PartialReply): void {
  if (incomplete_details?.reason === "content_filter") throw partial.declined("content_filter");
  partial.end = incomplete_details ? "cut off" : "whole";
  partial.count({
    input: usage?.input_tokens,
    output: usage?.output_tokens,
    cached: usage?.input_tokens_details?.cached_tokens,
    cache_write: usage?.input_tokens_details?.cache_write_tokens,
    reasoning: usage?.output_tokens_details?.reasoning_tokens,
  });
}

function bodyOf(endpoint: Endpoint, request: ModelRequest): OpenAI.Responses.ResponseCreateParamsStreaming {
  const { id, dialect, effort, body } = endpoint;
  return {
    model: id,
    stream: true,
    store: false,
    ...(!WITHOUT_REASONING.test(id) &&
      allows(request, "effort") && {
        include: ["reasoning.encrypted_content"],
        ...(effort && { reasoning: { effort: effort === "default" ? "medium" : effort } }),
      }),
    ...(dialect.takesCacheKey && allows(request, "caching") && { prompt_cache_key: request.run }),
    // Strict, the default here, would make every optional argument required.
    tools: toolsOf(request).map((tool) => ({ type: "function", ...tool, strict: false })),
    instructions: wellFormed(request.system),
    input: translated(endpoint, request).flat(),
    max_output_tokens: request.maxTokens,
    ...body,
  };
}

function toWire(message: Sendable): Item[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") {
    const { call, text, images } = message;
    const parts = images.map((image) => ({ type: "input_image" as const, image_url: dataUrlOf(image) }));
    const output = parts.length > 0 ? [{ type: "input_text" as const, text }, ...parts] : text;
    return [{ type: "function_call_output", call_id: call, output }];
  }
  const { items = [], phase } = (message.reasoning?.data ?? {}) as Partial<ResponsesReasoning>;
  const text: Item[] = message.text ? [{ role: "assistant", content: message.text, phase }] : [];
  const calls = message.calls.map(
    ({ id, name, arguments: json }): Item => ({ type: "function_call", call_id: id, name, arguments: json }),
  );
  const parts = [...text, ...calls];
  // A reasoning item that nothing follows is refused.
  return weave(
    parts,
    items.filter(({ at }) => at < parts.length),
  );
}
