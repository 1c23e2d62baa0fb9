import * as z from "zod";
import type { ToolCall } from "../../schema/events/conversation.ts";
import { withoutUndefined } from "../../schema/settings/layers.ts";
import type { Reply } from "../model.ts";
import { joinArguments } from "./call-arguments.ts";
import type { PartialReply, Placed } from "./partial-reply.ts";
import { maybe, Tokens } from "./wire.ts";

const Text = maybe(z.string());

const Block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: Text }),
  z.object({
    type: z.literal("tool_use"),
    id: z.string(),
    name: z.string(),
    input: maybe(z.looseObject({})),
  }),
  z.object({ type: z.literal("thinking"), thinking: z.string().catch(""), signature: z.string().catch("") }),
  z.object({ type: z.literal("redacted_thinking"), data: z.string() }),
]);
type Block = z.infer<typeof Block>;

const Delta = z.object({
  text: Text,
  partial_json: Text,
  thinking: Text,
  signature: Text,
  stop_reason: Text,
  stop_details: maybe(z.object({ category: Text, explanation: Text })),
});

const Counts = z.object({
  input_tokens: Tokens,
  output_tokens: Tokens,
  cache_read_input_tokens: Tokens,
  cache_creation_input_tokens: Tokens,
  output_tokens_details: maybe(z.object({ thinking_tokens: Tokens })),
});

const Event = z.object({
  type: Text,
  index: maybe(z.number()),
  content_block: maybe(Block),
  delta: maybe(Delta),
  message: maybe(z.object({ usage: maybe(Counts) })),
  usage: maybe(Counts),
});

const CUT_STOPS = ["max_tokens", "model_context_window_exceeded"];

/** Gathers the events of a reply. */
export class AnthropicReply {
  readonly #partial: PartialReply;
  readonly #thoughts: Placed<Block>[] = [];
  /** The blocks that have begun, by their index. */
  readonly #calls = new Map<number, { call: ToolCall; opening: string; pieces: string[] }>();
  readonly #thinking = new Map<number, Extract<Block, { type: "thinking" }>>();
  #counts: z.infer<typeof Counts> = {};

  constructor(partial: PartialReply) {
    this.#partial = partial;
  }

  take(raw: unknown): void {
    const { type, index = 0, content_block, delta, message, usage } = Event.safeParse(raw).data ?? {};
    if (content_block) this.#begin(index, content_block);
    if (delta) this.#extend(index, delta);
    if (type === "content_block_stop") this.#endCall(index);
    if (type === "message_stop") this.#partial.endIfWhole();
    this.#counts = { ...this.#counts, ...withoutUndefined(message?.usage ?? usage ?? {}) };
  }

  finish(): Reply {
    for (const index of this.#calls.keys()) this.#endCall(index);
    const { input_tokens = 0, cache_read_input_tokens: cached = 0, ...rest } = this.#counts;
    const cache_write = rest.cache_creation_input_tokens ?? 0;
    this.#partial.count({
      // This wire's `input_tokens` leaves out what was read from the cache or written to it.
      input: input_tokens + cached + cache_write,
      output: rest.output_tokens,
      cached,
      cache_write,
      reasoning: rest.output_tokens_details?.thinking_tokens,
    });
    return this.#partial.finish(this.#thoughts.length > 0 ? this.#thoughts : undefined);
  }

  #begin(index: number, block: Block): void {
    if (block.type === "text") this.#partial.say(block.text);
    else if (block.type === "tool_use") {
      const call = { id: block.id, name: block.name, arguments: "" };
      this.#partial.calls.push(call);
      this.#calls.set(index, { call, opening: JSON.stringify(block.input ?? {}), pieces: [] });
    } else {
      this.#thoughts.push({ at: this.#partial.parts, item: block });
      if (block.type === "thinking") this.#thinking.set(index, block);
    }
  }

  /** Some gateways give the whole input as the block begins. */
  #endCall(index: number): void {
    const begun = this.#calls.get(index);
    if (begun) begun.call.arguments = joinArguments(begun.pieces) || begun.opening;
  }

  #extend(
    index: number,
    { text, partial_json, thinking, signature, stop_reason, stop_details }: z.infer<typeof Delta>,
  ): void {
    const [partial, call, thought] = [this.#partial, this.#calls.get(index), this.#thinking.get(index)];
    partial.say(text);
    call?.pieces.push(partial.counted("arguments", partial_json));
    if (thought) {
      thought.thinking += partial.counted("reasoning", thinking);
      thought.signature += signature ?? "";
    }
    if (stop_reason === "refusal")
      throw partial.declined(stop_details?.explanation ?? stop_details?.category ?? "it gave no reason");
    if (stop_reason) partial.end = CUT_STOPS.includes(stop_reason) ? "cut off" : "whole";
  }
}
