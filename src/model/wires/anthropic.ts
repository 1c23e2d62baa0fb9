import Anthropic from "@anthropic-ai/sdk";
import type { Endpoint } from "../endpoint.ts";
import { Exchange } from "../http/exchange.ts";
import type { ModelRequest } from "../model.ts";
import { BUDGETED_CLAUDE } from "../presets.ts";
import { AnthropicReply } from "./anthropic-reply.ts";
import { type Image, type Sendable, toolsOf, translator, wellFormed } from "./history.ts";
import { PartialReply, type Placed, weave } from "./partial-reply.ts";
import { allows, type Complete } from "./wire.ts";

type Block = Anthropic.ContentBlockParam;
type Fields = Anthropic.MessageCreateParamsStreaming;

interface Turn {
  role: "user" | "assistant";
  content: Block[];
}

/** The API demands a limit. This one leaves room for thinking at high effort. */
const REPLY_TOKENS = 64_000;
/** What a budget for thinking leaves for the reply itself, at least. */
const ANSWER_TOKENS = 4000;
const BREAKPOINT = { cache_control: { type: "ephemeral" } } as const;
const BUDGETS = {
  minimal: 1024,
  low: 2048,
  medium: 8192,
  default: 8192,
  high: 16_384,
  xhigh: 24_000,
  max: 28_000,
};

const translated = translator(
  (message): Turn => ({
    role: message.role === "assistant" ? "assistant" : "user",
    content: blocksOf(message),
  }),
);

/** Anthropic's Messages API, which unlike its OpenAI-compatible one can cache the prompt. */
export const completeAnthropic: Complete = async (connection, request) => {
  const body = bodyOf(connection, request);
  const baseURL = connection.baseUrl.replace(/\/v1$/, "");
  const partial = new PartialReply(connection, request);
  const reply = new AnthropicReply(partial);
  const receiver = partial.receiver((event) => reply.take(event));
  await new Exchange(connection, request, receiver).read((options) =>
    // Not `messages.create`, which prints notices about old models over our own output.
    new Anthropic({ ...options, baseURL, authToken: null }).post<AsyncIterable<unknown>>("/v1/messages", {
      body,
      stream: true,
    }),
  );
  return reply.finish();
};

function bodyOf(endpoint: Endpoint, request: ModelRequest): Fields {
  const limit = !allows(request, "replies-over-8k")
    ? 8192
    : allows(request, "replies-over-32k")
      ? REPLY_TOKENS
      : 32_000;
  const thinking = allows(request, "effort") ? thinkingFor(endpoint, limit) : {};
  const budget = thinking.thinking?.type === "enabled" ? thinking.thinking.budget_tokens : 0;
  const caches = allows(request, "caching");
  const turns = turnsOf(translated(endpoint, request));
  return {
    model: endpoint.id,
    stream: true,
    ...thinking,
    tools: toolsOf(request).map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: { ...parameters, type: "object" },
    })),
    system: [{ type: "text", text: wellFormed(request.system), ...(caches && BREAKPOINT) }],
    messages: caches ? withBreakpoints(turns) : turns,
    max_tokens: Math.min(limit, (request.maxTokens ?? limit) + budget),
    ...endpoint.body,
  };
}

function thinkingFor({ id, effort }: Endpoint, limit: number): Pick<Fields, "thinking" | "output_config"> {
  if (effort === undefined) return {};
  if (BUDGETED_CLAUDE.test(id)) {
    if (effort === "none") return {};
    return { thinking: { type: "enabled", budget_tokens: Math.min(BUDGETS[effort], limit - ANSWER_TOKENS) } };
  }
  // Some models refuse `thinking: disabled`. Unasked, those think as little as they can, and the others not at all.
  if (effort === "none") return { output_config: { effort: "low" } };
  if (effort === "default") return { thinking: { type: "adaptive" } };
  return { thinking: { type: "adaptive" }, output_config: { effort: effort === "minimal" ? "low" : effort } };
}

/** Results, and what the user says after them, make one turn. */
function turnsOf(messages: readonly Turn[]): Turn[] {
  const turns: Turn[] = [];
  for (const turn of messages) {
    const last = turns.at(-1);
    if (last?.role === turn.role)
      turns.splice(-1, 1, { ...turn, content: [...last.content, ...turn.content] });
    else turns.push(turn);
  }
  return turns;
}

function blocksOf(message: Sendable): Block[] {
  const { text } = message;
  if (message.role === "user") return [{ type: "text", text }];
  if (message.role === "tool") {
    const content =
      message.images.length > 0 ? [{ type: "text" as const, text }, ...message.images.map(imageBlock)] : text;
    return [{ type: "tool_result", tool_use_id: message.call, content, is_error: !message.ok }];
  }
  const calls = message.calls.map(
    ({ id, name, arguments: json }): Block => ({ type: "tool_use", id, name, input: JSON.parse(json) }),
  );
  const parts: Block[] = text ? [{ type: "text", text }, ...calls] : calls;
  const thoughts = (message.reasoning?.data ?? []) as Placed<Block>[];
  // A turn may not end in thinking.
  return weave(
    parts,
    thoughts.filter(({ at }) => at < parts.length),
  );
}

function imageBlock({ type, base64 }: Image): Anthropic.ImageBlockParam {
  const media_type = type as Anthropic.Base64ImageSource["media_type"];
  return { type: "image", source: { type: "base64", media_type, data: base64 } };
}

/**
 * Marks the end of the prompt, to write the cache, and the end of the one before, to read it: the provider
 * looks back only twenty blocks from a mark, and one step can add more.
 */
function withBreakpoints(turns: Turn[]): Turn[] {
  const marked = turns.filter(({ role }) => role === "user").slice(-2);
  return turns.map((turn) => {
    const last = marked.includes(turn) && turn.content.at(-1);
    return last ? { ...turn, content: turn.content.with(-1, { ...last, ...BREAKPOINT }) } : turn;
  });
}
