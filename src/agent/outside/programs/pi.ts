import * as z from "zod";
import type { Charge } from "../../../schema/events/charge.ts";
import { KNOWN_AGENTS } from "../../../schema/settings/agent.ts";
import { AgentFailure, type AgentProgram } from "../program.ts";
import { commandLine, failureOf, readEvents, Text, Tokens } from "../stream.ts";

const Usage = z.object({
  input: Tokens,
  output: Tokens,
  cacheRead: Tokens,
  cacheWrite: Tokens,
  reasoning: Tokens,
  cost: z.object({ total: z.number() }).optional(),
});

const Call = z.object({
  type: z.literal("toolCall"),
  id: z.string(),
  name: z.string(),
  arguments: z.unknown(),
});

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("session"), id: z.string() }),
  z.object({
    type: z.literal("message_update"),
    assistantMessageEvent: z.object({ type: z.literal("text_delta"), delta: z.string() }),
  }),
  z.object({
    type: z.literal("message_end"),
    message: z.object({
      role: z.literal("assistant"),
      content: z.array(z.unknown()),
      usage: Usage,
      stopReason: z.string(),
      errorMessage: z.string().optional(),
    }),
  }),
  z.object({
    type: z.literal("tool_execution_end"),
    toolCallId: z.string(),
    result: z.object({ content: Text }).catch({ content: "" }),
    isError: z.boolean(),
  }),
  z.object({ type: z.literal("compaction_end"), result: z.object({ usage: Usage }) }),
]);

/** Pi, through `pi --mode json`. It exits with 0 even when its provider refused, so its last message decides. */
export const pi: AgentProgram = {
  name: KNOWN_AGENTS.pi,
  command: "pi",
  reports: ["steps", "tokens", "cost"],
  advice: { install: "npm install -g @earendil-works/pi-coding-agent", signIn: "pi, and then /login" },
  async run(invocation) {
    const { transcript, session, model, effort } = invocation;
    const thinking = effort === "none" ? "off" : effort;
    const line = commandLine(
      "pi",
      ["--mode", "json"],
      ["--session", session],
      ["--model", model],
      ["--thinking", thinking],
    );
    let last: string | AgentFailure | undefined;

    const end = await readEvents(invocation.start(line, invocation.prompt), Event, (event) => {
      switch (event.type) {
        case "session":
          return transcript.session(event.id);
        case "message_update":
          return transcript.stream(event.assistantMessageEvent.delta);
        case "tool_execution_end":
          return transcript.result(event.toolCallId, !event.isError, event.result.content);
        case "compaction_end":
          return transcript.charge(chargeOf(event.result.usage));
        case "message_end": {
          const { content, usage, stopReason, errorMessage } = event.message;
          const calls = content.flatMap((part) => Call.safeParse(part).data ?? []);
          const text = Text.parse(content);
          transcript.charge(chargeOf(usage));
          if (stopReason === "error" || stopReason === "aborted")
            last = new AgentFailure(errorMessage ?? stopReason);
          else if (calls.length === 0) last = text;
          else {
            last = undefined;
            transcript.step(
              text,
              calls.map(({ id, name, arguments: input }) => ({ id, name, input })),
            );
          }
        }
      }
    });
    if (typeof last !== "string") throw last ?? failureOf(end);
    return last;
  },
};

/** Pi gives 0 as the cost of a model that it has no price for. */
function chargeOf({ input, output, cacheRead, cacheWrite, reasoning, cost }: z.output<typeof Usage>): Charge {
  return {
    usage: {
      input: input + cacheRead + cacheWrite,
      cached: cacheRead,
      cache_write: cacheWrite,
      output,
      reasoning,
      estimated: false,
    },
    cost: cost?.total || null,
  };
}
