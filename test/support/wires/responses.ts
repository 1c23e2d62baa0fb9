import { halves, parsed, sealed, textOf } from "./history.ts";

export const responses = {
  read({ instructions, input }) {
    const messages = [];
    const reply = () => {
      if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", text: "", calls: [] });
      return messages.at(-1);
    };
    for (const item of input) {
      if (item.type === "function_call")
        reply().calls.push({ id: item.call_id, name: item.name, args: parsed(item.arguments) });
      else if (item.type === "reasoning") reply().sealed = item.encrypted_content;
      else if (item.role === "assistant") reply().text += textOf(item.content);
      else if (item.role) messages.push({ role: item.role, text: textOf(item.content), calls: [] });
      else messages.push({ role: "tool", text: textOf(item.output), call: item.call_id, calls: [] });
    }
    return { system: instructions, messages };
  },

  refuse({ body, messages }, { thoughts }) {
    if (body.tools.some(({ type, name, strict }) => type === "function" && (!name || strict !== false)))
      return "Invalid schema for function: in strict mode, 'required' must list every property";
    for (const [index, item] of body.input.entries()) {
      if (item.type !== "reasoning") continue;
      if (!item.encrypted_content)
        return `Item with id '${item.id}' not found: items are not kept when store is false`;
      const next = body.input[index + 1];
      if (next?.type !== "function_call" && next?.role !== "assistant")
        return "Item of type 'reasoning' was provided without its required following item";
    }
    const lacking = messages.some(
      ({ calls, sealed: given }) => thoughts.has(calls[0]?.id) && given !== sealed(thoughts.get(calls[0].id)),
    );
    return lacking
      ? "Item of type 'function_call' was provided without its required 'reasoning' item"
      : undefined;
  },

  stream({ text, calls, thinking, finish, usage }) {
    const done = (item) => ({ type: "response.output_item.done", item });
    const thought = thinking && {
      type: "reasoning",
      id: "rs_1",
      summary: [],
      encrypted_content: sealed(thinking),
    };
    const message = {
      type: "message",
      role: "assistant",
      phase: calls.length > 0 ? "commentary" : "final_answer",
    };
    const said = text && [
      { type: "response.output_item.added", item: { ...message, content: [] } },
      ...halves(text).map((delta) => ({ type: "response.output_text.delta", delta })),
      done({ ...message, content: [{ type: "output_text", text }] }),
    ];
    const called = calls.flatMap(({ id, name, json }) => [
      {
        type: "response.output_item.added",
        item: { type: "function_call", call_id: id, name, arguments: "" },
      },
      ...halves(json).map((delta) => ({ type: "response.function_call_arguments.delta", delta })),
      done({ type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: json }),
    ]);
    const reason = { length: "max_output_tokens", content_filter: "content_filter" }[finish];
    const response = {
      id: "resp_1",
      error: null,
      incomplete_details: reason ? { reason } : null,
      usage: usage ? usageOf(usage) : null,
    };
    return {
      middle: [
        { type: "response.created", response: { usage: null } },
        ...(thought ? [done(thought)] : []),
        ...(said || []),
        ...called,
      ],
      end: [{ type: reason ? "response.incomplete" : "response.completed", response }],
    };
  },
};

function usageOf({ input, output, cached, written, reasoning }) {
  return {
    input_tokens: input,
    input_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
    output_tokens: output,
    total_tokens: input + output,
    output_tokens_details: { reasoning_tokens: reasoning },
  };
}
