import Anthropic from "@anthropic-ai/sdk";
import type { Message } from "../../schema/events/conversation.ts";
import type { Effort } from "../../schema/settings/model.ts";
import type { Endpoint } from "../endpoint.ts";
import { Body } from "../http/body.ts";
import { Exchange } from "../http/exchange.ts";
import type { ModelRequest } from "../model.ts";
import { AnthropicReply } from "./anthropic-reply.ts";
import { translator, wellFormed } from "./history.ts";
import { PartialReply, type Placed, weave } from "./partial-reply.ts";
import type { Complete } from "./wire.ts";

type Block = Anthropic.ContentBlockParam;
type Fields = Anthropic.MessageCreateParamsStreaming;

interface Turn {
  role: "user" | "assistant";
  content: Block[];
}

/** The API demands a limit, and every current model allows this one. */
const REPLY_TOKENS = 32_000;
const BREAKPOINT = { cache_control: { type: "ephemeral" } } as const;
/** Models from before adaptive thinking, which take a budget of tokens. */
const BUDGETED = /^claude-(3|(haiku|sonnet|opus)-4(-[015])?(-\d{8})?$)/;
const BUDGETS = { minimal: 1024, low: 2048, medium: 8192, high: 16_384, xhigh: 24_000, max: 28_000 };

const translated = translator(
  (message): Turn => ({
    role: message.role === "assistant" ? "assistant" : "user",
    content: blocksOf(message),
  }),
);

/** Anthropic's Messages API, which unlike its OpenAI-compatible one can cache the prompt. */
export const completeAnthropic: Complete = async (connection, request) => {
  const body = new Body(bodyOf(connection, request), "messages");
  const baseURL = connection.baseUrl.replace(/\/v1$/, "");
  const partial = new PartialReply(connection, request);
  const reply = new AnthropicReply(partial);
  await new Exchange(connection, request, partial).read(
    body,
    // Not `messages.create`, which prints notices about old models over our own output.
    (options) =>
      new Anthropic({ ...options, baseURL, authToken: null }).post<AsyncIterable<unknown>>("/v1/messages", {
        body: body.outline,
        stream: true,
      }),
    (event) => reply.take(event),
  );
  return reply.finish();
};

function bodyOf(endpoint: Endpoint, request: ModelRequest): Fields {
  const { id, effort, body } = endpoint;
  const thinking = effort && thinkingFor(id, effort);
  const budget = thinking?.thinking?.type === "enabled" ? thinking.thinking.budget_tokens : 0;
  return {
    model: id,
    stream: true,
    ...thinking,
    tools: request.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: { ...parameters, type: "object" },
    })),
    system: [{ type: "text", text: wellFormed(request.system), ...BREAKPOINT }],
    messages: withBreakpoints(turnsOf(translated(endpoint, request.messages))),
    max_tokens: Math.min(REPLY_TOKENS, (request.maxTokens ?? REPLY_TOKENS) + budget),
    ...body,
  };
}

function thinkingFor(id: string, effort: Effort): Pick<Fields, "thinking" | "output_config"> {
  if (effort === "none") return { thinking: { type: "disabled" } };
  if (BUDGETED.test(id)) return { thinking: { type: "enabled", budget_tokens: BUDGETS[effort] } };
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

function blocksOf(message: Message): Block[] {
  const { text } = message;
  if (message.role === "user") return [{ type: "text", text }];
  if (message.role === "tool") {
    return [{ type: "tool_result", tool_use_id: message.call, content: text, is_error: !message.ok }];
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
