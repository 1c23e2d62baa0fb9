import { isDeepStrictEqual } from "node:util";
import { halves, sealed } from "./history.ts";

const MISTRAL_FIELDS = [
  "model",
  "stream",
  "tools",
  "tool_choice",
  "messages",
  "max_tokens",
  "reasoning_effort",
  "prompt_cache_key",
];
const MISTRAL_MESSAGE_FIELDS = ["role", "content", "tool_calls", "tool_call_id"];

const detailsOf = (thinking) => [
  { type: "reasoning.text", index: 0, text: thinking, signature: sealed(thinking) },
  { type: "reasoning.encrypted", index: 0, data: sealed(thinking) },
];

/**
 * Each provider's habits on the chat wire. `think` gives the deltas that carry reasoning, `refuse` judges a
 * request, and `refuseReply` one assistant message in it, given the reasoning that came with that message.
 */
export const CHAT_PROVIDERS = {
  plain: {},
  openai: {
    refuse(body) {
      if ("max_tokens" in body) return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.";
      if (body.tools && body.reasoning_effort && body.reasoning_effort !== "none")
        return "Function tools with reasoning_effort are not supported here. Please use /v1/responses instead.";
    },
  },
  deepseek: {
    think: (thinking) => halves(thinking).map((reasoning_content) => ({ reasoning_content })),
    usage: ({ input, cached }) => ({
      prompt_cache_hit_tokens: cached,
      prompt_cache_miss_tokens: input - cached,
    }),
    refuse: ({ tool_choice = "auto" }) =>
      tool_choice === "auto" ? undefined : "Thinking mode does not support this tool_choice",
    refuseReply: ({ reasoning_content }, thinking) =>
      typeof reasoning_content === "string" && reasoning_content === (thinking ?? reasoning_content)
        ? undefined
        : "The reasoning_content in the thinking mode must be passed back to the API.",
  },
  openrouter: {
    think: (thinking) => [
      ...halves(thinking).map((text) => ({
        reasoning: text,
        reasoning_details: [{ type: "reasoning.text", index: 0, text }],
      })),
      { reasoning_details: [{ type: "reasoning.text", index: 0, text: "", signature: sealed(thinking) }] },
      { reasoning_details: [detailsOf(thinking)[1]] },
    ],
    refuseReply: ({ reasoning_details }, thinking) =>
      !thinking || isDeepStrictEqual(reasoning_details, detailsOf(thinking))
        ? undefined
        : "The reasoning details were changed",
  },
  gemini: {
    callsComeWhole: true,
    usage: ({ output, reasoning }) => ({ completion_tokens: output - reasoning }),
    refuseReply({ tool_calls: [first] = [] }, thinking) {
      const signature = first?.extra_content?.google?.thought_signature;
      if (first && signature !== (thinking ? sealed(thinking) : "skip_thought_signature_validator"))
        return "Function call is missing a thought_signature";
    },
  },
  mistral: {
    refuse(body) {
      const extra = [
        ...Object.keys(body).filter((key) => !MISTRAL_FIELDS.includes(key)),
        ...body.messages.flatMap(Object.keys).filter((key) => !MISTRAL_MESSAGE_FIELDS.includes(key)),
      ];
      if (extra.length > 0) return `Extra inputs are not permitted: ${extra}`;
      if (/tool,user/.test(body.messages.map(({ role }) => role).join()))
        return "Unexpected role 'user' after role 'tool'";
    },
    refuseReply: ({ tool_calls = [] }) =>
      tool_calls.every(({ id, extra_content }) => /^[a-zA-Z0-9]{9}$/.test(id) && !extra_content)
        ? undefined
        : "Tool call id must be a-z, A-Z, 0-9, with a length of 9.",
  },
  ollama: { think: (thinking) => halves(thinking).map((reasoning) => ({ reasoning })) },
  llamacpp: { think: (thinking) => [{ reasoning_content: thinking }] },
  vllm: {},
};

/** The error with which a provider refuses a prompt of `tokens`. */
export function overflowOf(provider, window, tokens) {
  const message = `This model's maximum context length is ${window} tokens. However, your messages resulted in ${tokens} tokens.`;
  const bodies = {
    anthropic: {
      type: "error",
      error: {
        type: "invalid_request_error",
        message: `prompt is too long: ${tokens} tokens > ${window} maximum`,
      },
    },
    llamacpp: {
      error: {
        code: 500,
        type: "exceed_context_size_error",
        message: "try increasing it",
        n_prompt_tokens: tokens,
        n_ctx: window,
      },
    },
    vllm: { object: "error", type: "BadRequestError", code: 400, message },
  };
  return {
    status: provider === "llamacpp" ? 500 : 400,
    body: bodies[provider] ?? { error: { message, code: "context_length_exceeded" } },
  };
}
