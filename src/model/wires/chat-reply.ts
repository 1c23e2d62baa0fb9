import * as z from "zod";
import type { ToolCall } from "../../schema/events/conversation.ts";
import { diagnose } from "../diagnose.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Reply } from "../model.ts";
import { joinArguments } from "./call-arguments.ts";
import { isJsonObject } from "./history.ts";
import type { PartialReply } from "./partial-reply.ts";
import { maybe, Tokens } from "./wire.ts";

const Text = maybe(z.string());

const Dollars = maybe(z.number().nonnegative());

const CallPiece = z.object({
  index: maybe(z.number()),
  id: Text,
  function: maybe(z.object({ name: Text, arguments: z.unknown().optional() })),
  extra_content: z.unknown().optional(),
});

const Detail = z.looseObject({ type: Text, index: maybe(z.number()) });
type Detail = z.infer<typeof Detail>;

const Delta = z.object({
  // Mistral's reasoning models send a list of parts.
  content: maybe(z.union([z.string(), z.array(z.object({ text: Text }))])),
  refusal: Text,
  tool_calls: maybe(z.array(CallPiece)),
  reasoning_content: Text,
  reasoning: Text,
  reasoning_details: maybe(z.array(Detail)),
});

const ChatUsage = z.object({
  prompt_tokens: Tokens,
  completion_tokens: Tokens,
  total_tokens: Tokens,
  prompt_cache_hit_tokens: Tokens,
  prompt_tokens_details: maybe(z.object({ cached_tokens: Tokens, cache_write_tokens: Tokens })),
  completion_tokens_details: maybe(z.object({ reasoning_tokens: Tokens })),
  cost: Dollars,
  is_byok: maybe(z.boolean()),
  cost_details: maybe(z.object({ upstream_inference_cost: Dollars })),
});

const Chunk = z.object({
  choices: maybe(
    z.array(
      z.object({
        delta: maybe(Delta),
        message: maybe(Delta),
        finish_reason: Text,
        error: z.unknown().optional(),
      }),
    ),
  ),
  usage: maybe(ChatUsage),
  object: Text,
  /** llama.cpp's own counters, which older versions give in place of `cached_tokens`. */
  timings: maybe(z.object({ cache_n: Tokens })),
});

const FAILED_FINISH = /^(error|abort|insufficient_system_resource|network_error)$/;
const FILTERED_FINISH =
  /^(content_filter|refusal|safety|recitation|prohibited_content|malformed_function_call)/i;
const CUT_FINISH = /^(length|model_length|max_tokens)$/i;
/** The parts of a reasoning detail that come in pieces. */
const STREAMED = ["text", "summary"];

/** What goes back with an assistant message: its own extra fields, and those of each call. */
export interface ChatReasoning {
  fields: { reasoning_content?: string; reasoning?: string; reasoning_details?: Detail[] };
  signatures: unknown[];
}

/** Gathers the chunks of a reply. The SDK's own accumulator loses reasoning, and calls that have no index. */
export class ChatReply {
  readonly #partial: PartialReply;
  readonly #byIndex = new Map<number, ToolCall>();
  readonly #pieces = new Map<ToolCall, string[]>();
  readonly #reasoning: ChatReasoning = { fields: {}, signatures: [] };

  constructor(
    private readonly endpoint: Endpoint,
    partial: PartialReply,
  ) {
    this.#partial = partial;
  }

  take(raw: unknown): void {
    const { choices, usage, object, timings } = Chunk.safeParse(raw).data ?? {};
    const { message, delta = message, finish_reason: finish, error } = choices?.[0] ?? {};
    if (error || object === "error") {
      throw diagnose({ status: 200, headers: {}, text: JSON.stringify(error ?? raw) }, this.endpoint);
    }
    if (finish && FAILED_FINISH.test(finish)) throw this.#partial.brokenOff(finish);
    if (finish && FILTERED_FINISH.test(finish)) throw this.#partial.declined(finish);
    if (finish) this.#partial.end = CUT_FINISH.test(finish) ? "cut off" : "whole";
    if (delta) this.#takeDelta(delta);
    if (usage) this.#takeUsage(usage, timings?.cache_n);
  }

  takeEndMark(): void {
    this.#joinCalls();
    this.#partial.endIfWhole();
  }

  finish(): Reply {
    this.#joinCalls();
    const { fields, signatures } = this.#reasoning;
    // The details hold the same text, with its signature.
    if (fields.reasoning_details) delete fields.reasoning;
    const hasAny = Object.keys(fields).length > 0 || signatures.length > 0;
    return this.#partial.finish(hasAny ? this.#reasoning : undefined);
  }

  #joinCalls(): void {
    for (const [call, pieces] of this.#pieces) call.arguments = joinArguments(pieces);
  }

  #takeDelta(delta: z.infer<typeof Delta>): void {
    const { content, refusal, tool_calls = [], reasoning_details = [] } = delta;
    this.#partial.say(Array.isArray(content) ? content.map(({ text }) => text).join("") : content || refusal);
    const { fields } = this.#reasoning;
    for (const field of ["reasoning_content", "reasoning"] as const) {
      if (delta[field] !== undefined) fields[field] = (fields[field] ?? "") + delta[field];
    }
    // Where there are several, they hold the same text.
    const detailed = reasoning_details.flatMap((detail) => STREAMED.map((key) => detail[key] ?? "")).join("");
    this.#partial.counted("reasoning", delta.reasoning_content || delta.reasoning || detailed);
    for (const detail of reasoning_details) this.#takeDetail(detail);
    for (const piece of tool_calls) this.#takeCall(piece);
  }

  #takeDetail(piece: Detail): void {
    const details = this.#reasoning.fields.reasoning_details ?? [];
    this.#reasoning.fields.reasoning_details = details;
    const begun = details.findLast(({ type, index }) => type === piece.type && index === piece.index);
    // An encrypted detail comes whole, so a second one is never a part of the first.
    if (!begun || (begun.data && piece.data)) {
      details.push(piece);
      return;
    }
    for (const [key, value] of Object.entries(piece)) {
      if (value) begun[key] = STREAMED.includes(key) ? `${begun[key] ?? ""}${value}` : value;
    }
  }

  #takeCall({ index, id, function: part, extra_content }: z.infer<typeof CallPiece>): void {
    const { calls } = this.#partial;
    let call = index === undefined ? calls.at(-1) : this.#byIndex.get(index);
    if (!call || (part?.name && this.#isAnother(call, { index, id, name: part.name }))) {
      call = { id: "", name: "", arguments: "" };
      calls.push(call);
      this.#pieces.set(call, []);
      if (index !== undefined) this.#byIndex.set(index, call);
    }
    const json = part?.arguments ?? "";
    call.id ||= id ?? "";
    call.name ||= part?.name ?? "";
    this.#pieces
      .get(call)
      ?.push(this.#partial.counted("arguments", typeof json === "string" ? json : JSON.stringify(json)));
    if (extra_content) this.#reasoning.signatures[calls.indexOf(call)] = extra_content;
  }

  /** Some servers give every call the same index, or none. Others repeat the name, or make up an id, with each piece. */
  #isAnother(call: ToolCall, piece: { index?: number; id?: string; name: string }): boolean {
    if (!call.name) return false;
    if (piece.name !== call.name) return true;
    if (piece.id ? piece.id === call.id : piece.index !== undefined) return false;
    return isJsonObject(this.#pieces.get(call)?.join("") ?? "");
  }

  #takeUsage(usage: z.infer<typeof ChatUsage>, reused: number | undefined): void {
    const { prompt_tokens: input = 0, completion_tokens: completion = 0, total_tokens: total = 0 } = usage;
    // Gemini bills its thinking as output, and counts it only in the total.
    const output = Math.max(completion, total - input);
    this.#partial.cost = costOf(usage);
    this.#partial.count({
      input,
      output,
      cached: usage.prompt_cache_hit_tokens ?? usage.prompt_tokens_details?.cached_tokens ?? reused,
      cache_write: usage.prompt_tokens_details?.cache_write_tokens,
      reasoning: usage.completion_tokens_details?.reasoning_tokens ?? output - completion,
    });
  }
}

/** With the user's own upstream key, OpenRouter's `cost` is only its fee. Otherwise it includes the upstream cost. */
function costOf({ cost, is_byok, cost_details }: z.infer<typeof ChatUsage>): number | undefined {
  if (cost === undefined) return undefined;
  const upstream = cost_details?.upstream_inference_cost ?? 0;
  return (is_byok ?? upstream > cost) ? cost + upstream : cost;
}
