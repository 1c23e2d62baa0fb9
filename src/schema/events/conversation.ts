import * as z from "zod";
import { event } from "./envelope.ts";
import { OptionalPart, Retry } from "./retry.ts";

export const MAIN_THREAD = "main";

/** `arguments` is as the model sent it, and so may not be JSON. */
export const ToolCall = z.object({ id: z.string(), name: z.string(), arguments: z.string() });
export type ToolCall = z.infer<typeof ToolCall>;

export const Usage = z.object({
  /** All of the prompt's tokens, with those read from the cache and those written to it. */
  input: z.number(),
  cached: z.number(),
  cache_write: z.number().default(0),
  /** All of the reply's tokens, with those of its reasoning. */
  output: z.number(),
  reasoning: z.number().default(0),
  /** The provider did not count, so we did. */
  estimated: z.boolean(),
});
export type Usage = z.infer<typeof Usage>;

/** What a provider wants back with a reply. Only the wire that wrote `data` reads it. */
export const Reasoning = z.object({ by: z.string(), data: z.unknown() });
export type Reasoning = z.infer<typeof Reasoning>;

/** A picture in a tool's result. `file` is its name among the run's stored outputs. */
export const StoredImage = z.object({ file: z.string(), type: z.string(), bytes: z.number() });
export type StoredImage = z.infer<typeof StoredImage>;

/** The conversation in our own form, which any wire can send. */
export type Message = { role: "user"; text: string } | ReplyMessage | ResultMessage;

export interface ReplyMessage {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  reasoning?: Reasoning;
  /** What came before it has changed since, so a signature over that no longer holds. */
  prefixChanged?: true;
}

export interface ResultMessage {
  role: "tool";
  call: string;
  name: string;
  ok: boolean;
  text: string;
  output: string;
  images?: StoredImage[];
  masked?: true;
}

/** Marks a message of ours to a subagent, where a rule must know that it was sent. */
export const MessageKind = z.enum(["last-step", "hook-objection"]);
export type MessageKind = z.infer<typeof MessageKind>;

const thread = z.string();
const charge = {
  usage: Usage,
  cost: z.number().nullable(),
  /** The model's price is not listed, so the cost is at an assumed one. */
  cost_estimated: z.boolean().optional(),
};

export const conversationEvents = [
  /** The requests that follow go to this model. */
  event("model.chosen", {
    name: z.string(),
    window: z.number(),
    replaces: z.string().optional(),
    /** Where its price is assumed or unknown: that, and how to set the real one. */
    price_note: z.string().optional(),
  }),
  /** A changed request worked where the usual one was refused. Later ones to this model go the same way. */
  event("model.adapted", {
    without: z.array(OptionalPart),
    /** Our estimate of a prompt that seems to have been too large, and the window that we now assume. */
    too_large: z.number().optional(),
    window: z.number().optional(),
  }),
  event("thread.opened", { thread, system: z.string(), tool_tokens: z.number() }),
  event("message.added", {
    thread,
    from: z.enum(["user", "untildone"]),
    text: z.string(),
    kind: MessageKind.optional(),
  }),
  /** `usage` and `cost` are what to charge if the request is lost in flight. */
  event("request.started", { thread, ...charge }),
  event("request.failed", {
    thread,
    kind: z.enum(["outage", "unreachable", "overflow", "stale-reasoning", "refused", "fatal", "interrupted"]),
    reason: z.string(),
    charged: z.boolean(),
    /** After an outage, when this model may be asked again. */
    retry_at: z.string().optional(),
    /** The request is made again at once, in this way. */
    retry: Retry.optional(),
    /** After a refusal: nothing is left to try with this model. */
    gave_up: z.boolean().optional(),
    /** After an overflow, the window that it taught us. */
    window: z.number().optional(),
  }),
  event("reply.received", {
    thread,
    text: z.string(),
    calls: z.array(ToolCall),
    reasoning: Reasoning.optional(),
    /** The reply hit a limit on its length. Its calls are dropped, and the model is asked to go on. */
    cut_off: z.boolean(),
    ...charge,
  }),
  /** The newest reply and its results leave the thread, and the model is told `note`. */
  event("reply.dropped", { thread, note: z.string() }),
  event("summary.received", { thread, text: z.string(), ...charge }),
  event("context.masked", { thread, outputs: z.array(z.string()) }),
  /** The thread becomes `opening`, then its last `kept` messages. `summary` is the part that the next builds on. */
  event("context.replaced", {
    thread,
    opening: z.string(),
    kept: z.number(),
    summary: z.string().optional(),
  }),
] as const;
