import * as z from "zod";
import { NO_CHARGE } from "../../../schema/events/charge.ts";
import type { Usage } from "../../../schema/events/conversation.ts";
import { KNOWN_AGENTS } from "../../../schema/settings/agent.ts";
import { AgentFailure, type AgentProgram } from "../program.ts";
import { commandLine, failureOf, readEvents, Text, Tokens } from "../stream.ts";
import type { AgentCall, TranscriptWriter } from "../transcript-writer.ts";

/** Allowed by name, because Claude Code will not bypass its permissions for root. The user's deny rules still hold. */
const ALLOWED_TOOLS = "Bash,Read,Glob,Grep,Edit,Write,NotebookEdit,WebFetch,WebSearch";
const INTERRUPT = { type: "control_request", request_id: "stop", request: { subtype: "interrupt" } };

const ClaudeUsage = z
  .object({
    input_tokens: Tokens,
    cache_read_input_tokens: Tokens,
    cache_creation_input_tokens: Tokens,
    output_tokens: Tokens,
  })
  .transform(
    (usage): Usage => ({
      input: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
      cached: usage.cache_read_input_tokens,
      cache_write: usage.cache_creation_input_tokens,
      output: usage.output_tokens,
      reasoning: 0,
      estimated: false,
    }),
  );

const Call = z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() });
const Result = z.object({ tool_use_id: z.string(), content: Text, is_error: z.boolean().optional() });
const Message = z.object({ id: z.string(), content: z.array(z.unknown()), usage: ClaudeUsage });

/** A subagent's events name their parent. Of those, only the usage is taken. */
const Event = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("system"),
    subtype: z.literal("init"),
    session_id: z.string(),
    apiKeySource: z.string().catch("none"),
  }),
  z.object({ type: z.literal("assistant"), message: Message, parent_tool_use_id: z.string().nullish() }),
  z.object({
    type: z.literal("user"),
    message: z.object({ content: z.array(z.unknown()) }),
    tool_use_result: z.object({ type: z.string() }).optional().catch(undefined),
    parent_tool_use_id: z.null().optional(),
  }),
  z.object({
    type: z.literal("stream_event"),
    event: z.discriminatedUnion("type", [
      z.object({ type: z.literal("content_block_delta"), delta: z.object({ text: z.string() }) }),
      z.object({ type: z.literal("message_delta"), usage: z.object({ output_tokens: Tokens }) }),
      z.object({ type: z.literal("message_stop") }),
    ]),
    parent_tool_use_id: z.null().optional(),
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({
      status: z.string(),
      resetsAt: z.number().optional(),
      isUsingOverage: z.boolean().catch(false),
    }),
  }),
  z.object({
    type: z.literal("result"),
    subtype: z.string(),
    is_error: z.boolean(),
    result: Text,
    errors: z.array(z.string()).catch([]),
    total_cost_usd: z.number().optional(),
  }),
]);

/** Claude Code, through `claude --print --output-format stream-json`. */
export const claude: AgentProgram = {
  name: KNOWN_AGENTS.claude,
  command: "claude",
  reports: ["steps", "tokens", "cost"],
  advice: { install: "npm install -g @anthropic-ai/claude-code", signIn: "claude, and then /login" },
  async run(invocation) {
    const { transcript, session, model, effort } = invocation;
    const line = commandLine(
      ...["claude", "--print", "--verbose", "--include-partial-messages"],
      ["--input-format", "stream-json"],
      ["--output-format", "stream-json"],
      ["--permission-mode", "acceptEdits"],
      ["--allowedTools", ALLOWED_TOOLS],
      ["--resume", session],
      ["--model", model],
      ["--effort", effort === "none" || effort === "minimal" ? "low" : effort],
    );
    const program = invocation.start(line);
    const send = (message: object): unknown =>
      program.stdin.writable && program.stdin.write(`${JSON.stringify(message)}\n`);
    send({ type: "user", message: { role: "user", content: invocation.prompt } });
    // Asked to stop, it still sends a result, which is the only place where it tells its cost.
    invocation.signal.addEventListener("abort", () => send(INTERRUPT));
    const replies = new Replies(transcript);
    let resetsAt: number | undefined;
    let last: string | AgentFailure | undefined;

    const end = await readEvents(program, Event, (event) => {
      switch (event.type) {
        case "system":
          if (invocation.isSubscription && event.apiKeySource !== "none")
            transcript.warn(
              `Claude Code has found a key in ${event.apiKeySource}, and bills that, not your subscription.`,
            );
          return transcript.session(event.session_id);
        case "assistant":
          return replies.add(event.message, Boolean(event.parent_tool_use_id));
        case "stream_event": {
          const piece = event.event;
          if (piece.type === "content_block_delta") return transcript.stream(piece.delta.text);
          return piece.type === "message_delta"
            ? replies.countOutput(piece.usage.output_tokens)
            : replies.end();
        }
        case "user":
          return replies.answer(event.message.content, event.tool_use_result?.type === "create");
        case "rate_limit_event": {
          const { status, resetsAt: seconds, isUsingOverage } = event.rate_limit_info;
          if (isUsingOverage)
            transcript.warn(
              "Claude Code is past your subscription's limit, and its extra usage is billed by the token.",
            );
          resetsAt = status === "rejected" && !isUsingOverage && seconds ? seconds * 1000 : undefined;
          return;
        }
        case "result": {
          const { is_error, subtype, result, errors, total_cost_usd } = event;
          program.stdin.end();
          replies.end();
          transcript.total({ cost: total_cost_usd || null });
          // It gives no result once it has tired of a Stop hook that is never content, as one may be while it plans.
          const reply = result || replies.lastText;
          last = is_error ? new AgentFailure(result || errors.join("\n") || subtype, { resetsAt }) : reply;
        }
      }
    });
    if (typeof last !== "string") throw last ?? failureOf(end);
    return last;
  },
};

/** Puts a reply together again: each of its blocks comes as a message of its own, with the same id and usage. */
class Replies {
  readonly #charged = new Set<string>();
  #blocks: unknown[] = [];
  #output = 0;
  lastText = "";

  constructor(private readonly transcript: TranscriptWriter) {}

  add({ id, content, usage }: z.output<typeof Message>, isSubagents: boolean): void {
    if (!this.#charged.has(id)) {
      if (!isSubagents) {
        this.end();
        this.#output = usage.output;
      }
      this.#charged.add(id);
      this.transcript.charge({ usage });
    }
    if (!isSubagents) this.#blocks.push(...content);
  }

  /** The blocks carry the count from before the reply was written. */
  countOutput(tokens: number): void {
    const output = Math.max(0, tokens - this.#output);
    this.#output += output;
    this.transcript.charge({ usage: { ...NO_CHARGE.usage, output } });
  }

  answer(blocks: unknown[], creates: boolean): void {
    for (const result of blocks.flatMap((block) => Result.safeParse(block).data ?? [])) {
      this.end();
      this.transcript.result(
        result.tool_use_id,
        !result.is_error,
        result.content,
        creates ? { creates } : undefined,
      );
    }
  }

  /** One without calls is no step here: if it is the last, the result repeats it. */
  end(): void {
    const blocks = this.#blocks;
    this.#blocks = [];
    const calls: AgentCall[] = blocks.flatMap((block) => Call.safeParse(block).data ?? []);
    const text = Text.parse(blocks);
    if (calls.length > 0) this.transcript.step(text, calls);
    if (blocks.length > 0) this.lastText = calls.length > 0 ? "" : text;
  }
}
