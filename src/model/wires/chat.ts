import OpenAI from "openai";
import type { Message } from "../../schema/events/conversation.ts";
import type { Endpoint } from "../endpoint.ts";
import { Body } from "../http/body.ts";
import { Exchange } from "../http/exchange.ts";
import type { ModelRequest } from "../model.ts";
import type { Dialect } from "../presets.ts";
import { type ChatReasoning, ChatReply } from "./chat-reply.ts";
import { translator, wellFormed } from "./history.ts";
import { PartialReply } from "./partial-reply.ts";
import type { Complete } from "./wire.ts";

type WireMessage = OpenAI.ChatCompletionMessageParam;

const translated = translator(toWire);

/** Streaming Chat Completions, as OpenAI and the many compatible servers speak it. */
export const completeChat: Complete = async (connection, request) => {
  const body = new Body(bodyOf(connection, request), "messages");
  const partial = new PartialReply(connection, request);
  const reply = new ChatReply(connection, partial);
  await new Exchange(connection, request, partial).read(
    body,
    (options) =>
      new OpenAI({ ...options, baseURL: connection.baseUrl }).chat.completions.create(body.outline),
    (chunk) => reply.take(chunk),
  );
  return reply.finish();
};

function bodyOf(endpoint: Endpoint, request: ModelRequest): OpenAI.ChatCompletionCreateParamsStreaming {
  const { id, dialect, effort, body } = endpoint;
  const messages: WireMessage[] = [
    { role: "system", content: wellFormed(request.system) },
    ...withBridges(translated(endpoint, request.messages), dialect),
  ];
  const limit = request.maxTokens ?? dialect.replyTokens;
  return {
    model: id,
    stream: true,
    ...(dialect.askForUsage && { stream_options: { include_usage: true } }),
    ...(effort && dialect.effortFields(effort)),
    ...(request.tools.length > 0 && {
      tools: request.tools.map((tool) => ({ type: "function", function: tool })),
    }),
    messages: dialect.breakpointsFor?.test(id) ? withBreakpoints(messages) : messages,
    ...(limit && { [dialect.limitField]: limit }),
    ...body,
  };
}

function toWire(message: Message, { dialect }: Endpoint): WireMessage {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.call, content: message.text };
  if (message.role === "user") return { role: "user", content: message.text };
  const { fields, signatures = [] } = (message.reasoning?.data ?? {}) as Partial<ChatReasoning>;
  const tool_calls = message.calls.map(({ id, name, arguments: json }, index) => ({
    id,
    type: "function" as const,
    function: { name, arguments: json },
    extra_content: signatures[index] ?? (index === 0 ? dialect.blankSignature : undefined),
  }));
  const calls = tool_calls.length > 0 && { tool_calls };
  return { role: "assistant", content: message.text || null, ...dialect.blankReasoning, ...fields, ...calls };
}

function withBridges(messages: WireMessage[], { noUserAfterTool }: Dialect): WireMessage[] {
  if (!noUserAfterTool) return messages;
  return messages.flatMap((message, index) =>
    message.role === "user" && messages[index - 1]?.role === "tool"
      ? [{ role: "assistant", content: "I have the results." }, message]
      : [message],
  );
}

/** Marks the system text and the end of the prompt as places to cache up to. */
function withBreakpoints(messages: WireMessage[]): WireMessage[] {
  return messages.map((message, index) => {
    if (index !== 0 && index !== messages.length - 1) return message;
    const part = {
      type: "text" as const,
      text: String(message.content),
      cache_control: { type: "ephemeral" },
    };
    return { ...message, content: [part] } as WireMessage;
  });
}
