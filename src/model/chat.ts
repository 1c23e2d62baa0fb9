import OpenAI, { APIConnectionError, APIError } from "openai";
import { messageOf } from "../config/errors.ts";
import type { Message, ToolCall } from "../events/conversation.ts";
import { type Model, ModelFailure, type ModelRequest, type Reply } from "./model.ts";

const OVERFLOW = /context.length|context.size|prompt is too long|tokens exceed/i;

/** Streaming Chat Completions, as OpenAI and the many compatible servers speak it. */
export class ChatModel implements Model {
  readonly #client: OpenAI;

  constructor(
    readonly name: string,
    readonly window: number,
    { baseUrl, key }: { baseUrl: string; key: string | undefined },
  ) {
    const defaultHeaders = key ? {} : { Authorization: null };
    this.#client = new OpenAI({ baseURL: baseUrl, apiKey: key ?? "none", defaultHeaders, maxRetries: 0 });
  }

  async complete(request: ModelRequest): Promise<Reply> {
    try {
      return await this.#stream(request);
    } catch (error) {
      request.signal.throwIfAborted();
      throw this.#explain(error);
    }
  }

  async #stream({ system, messages, tools, headers, signal, onText }: ModelRequest): Promise<Reply> {
    const stream = await this.#client.chat.completions.create(
      {
        model: this.name,
        stream: true,
        stream_options: { include_usage: true },
        tools: tools.map((tool) => ({ type: "function", function: tool })),
        messages: [{ role: "system", content: system }, ...messages.map(toWire)],
      },
      // The client leaves a listener on the signal that it is given, so it gets one of its own.
      { headers, signal: AbortSignal.any([signal]) },
    );
    const reply: Reply = { text: "", calls: [], cutOff: false, usage: undefined };
    const calls = new Map<number, ToolCall>();
    let finish: string | undefined;
    for await (const { choices, usage } of stream) {
      if (usage) {
        const cached = usage.prompt_tokens_details?.cached_tokens ?? 0;
        reply.usage = {
          input: usage.prompt_tokens,
          output: usage.completion_tokens,
          cached,
          estimated: false,
        };
      }
      const { delta, finish_reason } = choices[0] ?? {};
      finish = finish_reason ?? finish;
      if (delta?.content) {
        reply.text += delta.content;
        onText(delta.content);
      }
      for (const { index, id, function: part } of delta?.tool_calls ?? []) {
        const call = calls.get(index) ?? { id: id ?? "", name: part?.name ?? "", arguments: "" };
        calls.set(index, { ...call, arguments: call.arguments + (part?.arguments ?? "") });
      }
    }
    if (!finish) throw new Error("The reply was cut off before its end.");
    return { ...reply, calls: [...calls.values()], cutOff: finish === "length" };
  }

  #explain(error: unknown): ModelFailure {
    const message = messageOf(error);
    if (error instanceof APIConnectionError) {
      return new ModelFailure(`Cannot reach ${this.#client.baseURL}.`, { kind: "unreachable" });
    }
    if (!(error instanceof APIError) || !error.status)
      return new ModelFailure(message, { kind: "transient", billed: true });
    if (OVERFLOW.test(`${error.code} ${message}`)) return new ModelFailure(message, { kind: "overflow" });
    if (error.status !== 429 && error.status !== 408 && error.status < 500)
      return new ModelFailure(message, { kind: "fatal" });
    const retryAfter = Number.parseFloat(error.headers?.get("retry-after") ?? "");
    return new ModelFailure(message, {
      kind: "transient",
      retryAfterSeconds: retryAfter >= 0 ? retryAfter : undefined,
    });
  }
}

function toWire(message: Message): OpenAI.ChatCompletionMessageParam {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "tool") {
    return {
      role: "tool",
      tool_call_id: message.call,
      content: `${message.ok ? "Success" : "Failure"}: ${message.text}`,
    };
  }
  if (message.calls.length === 0) return { role: "assistant", content: message.text || "(no reply)" };
  const tool_calls = message.calls.map(({ id, name, arguments: json }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: replayable(json) },
  }));
  return { role: "assistant", content: message.text || null, tool_calls };
}

/** Servers refuse, for good, a history that holds arguments that are not a JSON object. */
function replayable(json: string): string {
  try {
    return JSON.parse(json).constructor === Object ? json : "{}";
  } catch {
    return "{}";
  }
}
