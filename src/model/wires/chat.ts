import OpenAI from "openai";
import type { Endpoint } from "../endpoint.ts";
import { Exchange } from "../http/exchange.ts";
import type { ModelRequest } from "../model.ts";
import type { Dialect } from "../presets.ts";
import { type ChatReasoning, ChatReply } from "./chat-reply.ts";
import { dataUrlOf, type Sendable, toolsOf, translator, wellFormed } from "./history.ts";
import { PartialReply } from "./partial-reply.ts";
import { allows, type Complete } from "./wire.ts";

type WireMessage = OpenAI.ChatCompletionMessageParam;
type UserMessage = OpenAI.ChatCompletionUserMessageParam;
type Part = OpenAI.ChatCompletionContentPart;

/** A tool message cannot hold images, so they follow the step's results in a message of their own. */
const translated = translator((message, endpoint) => ({
  message: toWire(message, endpoint),
  images: imagesOf(message),
}));

/** Streaming Chat Completions, as OpenAI and the many compatible servers speak it. */
export const completeChat: Complete = async (connection, request) => {
  const body = bodyOf(connection, request);
  const partial = new PartialReply(connection, request);
  const reply = new ChatReply(connection, partial);
  const receiver = partial.receiver(
    (chunk) => reply.take(chunk),
    () => reply.takeEndMark(),
  );
  await new Exchange(connection, request, receiver).read((options) =>
    new OpenAI({ ...options, baseURL: connection.baseUrl }).chat.completions.create(body),
  );
  return reply.finish();
};

function bodyOf(endpoint: Endpoint, request: ModelRequest): OpenAI.ChatCompletionCreateParamsStreaming {
  const { id, dialect, effort, body } = endpoint;
  const limit = request.maxTokens ?? dialect.replyTokens;
  const messages = messagesOf(endpoint, request);
  const caches = allows(request, "caching");
  return {
    model: id,
    stream: true,
    ...(dialect.askForUsage && allows(request, "usage") && { stream_options: { include_usage: true } }),
    ...(effort &&
      allows(request, "effort") &&
      dialect.effortFields(effort === "default" ? "medium" : effort)),
    ...(dialect.takesCacheKey && caches && { prompt_cache_key: request.run }),
    ...(request.tools.length > 0 && {
      tools: toolsOf(request).map((tool) => ({ type: "function", function: tool })),
    }),
    messages: dialect.needsCacheMarks && caches ? withCacheMarks(messages) : messages,
    ...(limit && { [dialect.limitField]: limit }),
    ...body,
  };
}

function messagesOf(endpoint: Endpoint, request: ModelRequest): WireMessage[] {
  const hasSystem = allows(request, "system-role");
  const messages: WireMessage[] = [
    { role: hasSystem ? "system" : "user", content: wellFormed(request.system) },
  ];
  const history = translated(endpoint, request);
  const images: Part[] = [];
  for (const [index, next] of history.entries()) {
    messages.push(next.message);
    images.push(...next.images);
    if (images.length > 0 && history[index + 1]?.message.role !== "tool")
      messages.push({ role: "user", content: images.splice(0) });
  }
  const mustAlternate = endpoint.dialect.rolesAlternate || !hasSystem || !allows(request, "repeated-roles");
  return mustAlternate ? alternating(messages, endpoint.dialect) : messages;
}

function toWire(message: Sendable, { dialect }: Endpoint): WireMessage {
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

function imagesOf(message: Sendable): Part[] {
  if (message.role !== "tool") return [];
  return message.images.flatMap((image): Part[] => [
    { type: "text", text: `The image from ${message.name} (call ${message.call}):` },
    { type: "image_url", image_url: { url: dataUrlOf(image) } },
  ]);
}

/** For chat templates in which the user speaks only after the assistant has answered in words. */
function alternating(messages: readonly WireMessage[], { blankReasoning }: Dialect): WireMessage[] {
  const result: WireMessage[] = [];
  for (const message of messages) {
    const last = result.at(-1);
    if (message.role === "user" && last?.role === "user") result.splice(-1, 1, joined(last, message));
    else if (message.role === "user" && last?.role === "tool")
      result.push({ role: "assistant", content: "I have the results.", ...blankReasoning }, message);
    else result.push(message);
  }
  return result;
}

function joined({ content: first }: UserMessage, { content: second }: UserMessage): UserMessage {
  const areText = typeof first === "string" && typeof second === "string";
  return {
    role: "user",
    content: areText ? `${first}\n\n${second}` : [...partsOf(first), ...partsOf(second)],
  };
}

function partsOf(content: string | Part[]): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** Marks the system text and the end of the prompt as places to cache up to. */
function withCacheMarks(messages: WireMessage[]): WireMessage[] {
  return messages.map((message, index) => {
    if (index !== 0 && index !== messages.length - 1) return message;
    const parts = partsOf(message.content as string | Part[]);
    const marked = { ...parts.at(-1), cache_control: { type: "ephemeral" } };
    return { ...message, content: [...parts.slice(0, -1), marked] } as WireMessage;
  });
}
