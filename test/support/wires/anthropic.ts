import { randomUUID } from "node:crypto";
import { halves, sealed, textOf } from "./history.ts";

const ofType = (blocks, wanted) => blocks.filter(({ type }) => type === wanted);

const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

/** Claude Code puts reminders between the messages, as a beta of the API lets it. */
const turnsOf = (messages) => messages.filter(({ role }) => role !== "system");

export const anthropic = {
  read: ({ system, messages }) => ({
    system: system.map(({ text }) => text).join("\n"),
    messages: turnsOf(messages).flatMap(({ role, content: given }) => {
      const content = blocksOf(given);
      if (role === "assistant") {
        const calls = ofType(content, "tool_use").map(({ id, name, input }) => ({ id, name, args: input }));
        return {
          role,
          text: ofType(content, "text")
            .map(({ text }) => text)
            .join(""),
          calls,
        };
      }
      return content.map((block) =>
        block.type === "tool_result"
          ? { role: "tool", text: textOf(block.content), call: block.tool_use_id, calls: [] }
          : { role, text: block.text, calls: [] },
      );
    }),
  }),

  refuse({ body, headers }, { thoughts, checksSeals }) {
    if (!headers["anthropic-version"]) return "anthropic-version: header is required";
    if (!(body.max_tokens > (body.thinking?.budget_tokens ?? 0)))
      return "max_tokens must be greater than the thinking budget";
    const turns = headers["anthropic-beta"]?.includes("mid-conversation")
      ? turnsOf(body.messages)
      : body.messages;
    if (turns.some(({ role }, index) => role !== (index % 2 ? "assistant" : "user")))
      return "roles must alternate, and begin with the user";
    const blocks = [...body.system, ...body.messages.flatMap(({ content }) => blocksOf(content))];
    if (blocks.filter(({ cache_control }) => cache_control).length > 4)
      return "At most 4 blocks may have cache_control";
    if (ofType(blocks, "text").some(({ text }) => text.trim() === ""))
      return "text content blocks must be non-empty";
    if (
      checksSeals &&
      ofType(blocks, "thinking").some(({ thinking, signature }) => signature !== sealed(thinking))
    )
      return "Invalid `signature` in `thinking` block";
    for (const { content } of body.messages) {
      const thinking = thoughts.get(ofType(blocksOf(content), "tool_use")[0]?.id);
      if (thinking && content[0].thinking !== thinking)
        return "Expected `thinking` as the first block of this turn";
    }
  },

  stream({ text, calls, thinking, finish, usage }) {
    const deltas = (type, field, whole) => halves(whole).map((half) => ({ type, [field]: half }));
    const blocks = [
      thinking && [
        { type: "thinking", thinking: "", signature: "" },
        ...deltas("thinking_delta", "thinking", thinking),
        { type: "signature_delta", signature: sealed(thinking) },
      ],
      text && [{ type: "text", text: "" }, ...deltas("text_delta", "text", text)],
      ...calls.map(({ id, name, json }) => [
        { type: "tool_use", id, name, input: {} },
        ...deltas("input_json_delta", "partial_json", json),
      ]),
    ].filter(Boolean);
    const { input, output, cached, written, reasoning } = usage;
    const opening = usage && {
      input_tokens: input - cached - written,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: written,
      output_tokens: 1,
    };
    const closing = usage && {
      input_tokens: null,
      output_tokens: output,
      output_tokens_details: { thinking_tokens: reasoning },
    };
    const stop_reason =
      { length: "max_tokens", content_filter: "refusal" }[finish] ??
      (calls.length > 0 ? "tool_use" : "end_turn");
    return {
      middle: [
        {
          type: "message_start",
          message: { id: `msg_${randomUUID()}`, role: "assistant", content: [], usage: opening },
        },
        { type: "ping" },
        ...blocks.flatMap(([content_block, ...rest], index) => [
          { type: "content_block_start", index, content_block },
          ...rest.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ]),
      ],
      end: [{ type: "message_delta", delta: { stop_reason }, usage: closing }, { type: "message_stop" }],
    };
  },
};
