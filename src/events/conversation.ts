import * as z from "zod";
import { event } from "./envelope.ts";

export const MAIN_THREAD = "main";

/** `arguments` is as the model sent it, and so may not be JSON. */
export const ToolCall = z.object({ id: z.string(), name: z.string(), arguments: z.string() });
export type ToolCall = z.infer<typeof ToolCall>;

export const Usage = z.object({
  /** All of the prompt's tokens, cached ones included. */
  input: z.number(),
  output: z.number(),
  cached: z.number(),
  estimated: z.boolean(),
});
export type Usage = z.infer<typeof Usage>;

/** The conversation in our own form, which any wire can send. */
export type Message =
  | { role: "user"; text: string }
  | { role: "assistant"; text: string; calls: ToolCall[] }
  | { role: "tool"; call: string; name: string; ok: boolean; text: string; output: string };

const thread = z.string();
const charge = { usage: Usage, cost: z.number().nullable() };

export const conversationEvents = [
  event("model.chosen", { name: z.string(), window: z.number() }),
  event("thread.opened", { thread, system: z.string(), tool_tokens: z.number() }),
  event("message.added", { thread, from: z.enum(["user", "untildone"]), text: z.string() }),
  /** `usage` and `cost` are what to charge if the request is lost in flight. */
  event("request.started", { thread, ...charge }),
  event("request.failed", { thread, reason: z.string(), charged: z.boolean() }),
  event("reply.received", {
    thread,
    text: z.string(),
    calls: z.array(ToolCall),
    /** The reply hit the provider's limit on length. */
    cut_off: z.boolean(),
    ...charge,
  }),
  event("summary.received", { thread, text: z.string(), ...charge }),
  event("context.masked", { thread, outputs: z.array(z.string()) }),
  /** The thread becomes `opening`, then its last `kept` messages. */
  event("context.replaced", { thread, opening: z.string(), kept: z.number() }),
] as const;
