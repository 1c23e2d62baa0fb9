import { halves, parsed, sealed, textOf } from "./history.ts";
import { CHAT_PROVIDERS } from "./providers.ts";

const isSystem = ({ role }) => role === "system" || role === "developer";

export const chat = {
  read: ({ messages }) => ({
    system: isSystem(messages[0]) ? textOf(messages[0].content) : "",
    messages: messages
      .slice(isSystem(messages[0]) ? 1 : 0)
      .map(({ role, content, tool_calls = [], tool_call_id }) => ({
        role,
        text: textOf(content),
        call: tool_call_id,
        calls: tool_calls.map(({ id, function: call }) => ({
          id,
          name: call.name,
          args: parsed(call.arguments),
        })),
      })),
  }),

  refuse({ body }, { provider, thoughts }) {
    const { refuse, refuseReply } = CHAT_PROVIDERS[provider] ?? {};
    if (body.tools?.length === 0) return "'tools' is an empty array";
    const replies = body.messages.filter(({ role }) => role === "assistant");
    return (
      refuse?.(body) ??
      replies.map((reply) => refuseReply?.(reply, thoughts.get(reply.tool_calls?.[0].id))).find(Boolean)
    );
  },

  stream({ text, calls, thinking, finish, usage }, provider) {
    const habits = CHAT_PROVIDERS[provider] ?? {};
    const chunk = (delta, finish_reason = null) => ({
      object: "chat.completion.chunk",
      choices: [{ index: 0, delta, finish_reason }],
    });
    const pieces = calls.flatMap(({ id, name, json }, index) => {
      if (habits.callsComeWhole) {
        const signed = thinking &&
          index === 0 && { extra_content: { google: { thought_signature: sealed(thinking) } } };
        return { id, type: "function", function: { name, arguments: json }, ...signed };
      }
      const [head, tail] = halves(json);
      return [
        { index, id, type: "function", function: { name, arguments: head } },
        { index, function: { arguments: tail } },
      ];
    });
    const deltas = [
      ...((thinking && habits.think?.(thinking)) || []),
      { role: "assistant", content: text ?? "" },
      ...pieces.map((piece) => ({ tool_calls: [piece] })),
    ];
    const usual = calls.length > 0 && !habits.callsComeWhole ? "tool_calls" : "stop";
    return {
      middle: deltas.map((delta) => chunk(delta)),
      end: [
        chunk({}, finish ?? usual),
        ...(usage ? [{ choices: [], usage: usageOf(usage, habits) }] : []),
        "[DONE]",
      ],
    };
  },
};

function usageOf(usage, habits) {
  const { input, output, cached, written, reasoning, cost, more } = usage;
  const details = habits.usage?.(usage) ?? {
    prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
    completion_tokens_details: { reasoning_tokens: reasoning },
  };
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    cost,
    ...details,
    ...more,
  };
}
