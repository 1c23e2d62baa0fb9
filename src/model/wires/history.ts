import { createHash } from "node:crypto";
import type { Message, ToolCall } from "../../schema/events/conversation.ts";
import type { Endpoint } from "../endpoint.ts";

const LONE_SURROGATE = /\p{Surrogate}/gu;

/**
 * Puts a conversation into a wire's form, whichever models wrote it. Every step sends all of it again, and a
 * message never changes, so each is translated once.
 */
export function translator<Form>(
  toWire: (message: Message, endpoint: Endpoint) => Form,
): (endpoint: Endpoint, messages: readonly Message[]) => Form[] {
  const known = new WeakMap<Message, { endpoint: Endpoint; form: Form }>();
  return (endpoint, messages) =>
    messages.map((message) => {
      const earlier = known.get(message);
      if (earlier?.endpoint === endpoint) return earlier.form;
      const form = toWire(fitMessage(message, endpoint), endpoint);
      known.set(message, { endpoint, form });
      return form;
    });
}

/** Reasoning is signed or encrypted for the model that gave it, and only that one gets it back. */
export function authorOf({ wire, name }: Endpoint): string {
  return `${wire} ${name}`;
}

/** Half an emoji, left by a cut, makes strict servers refuse the whole request. */
export function wellFormed(text: string): string {
  return text.replace(LONE_SURROGATE, "\ufffd");
}

function fitMessage(message: Message, endpoint: Endpoint): Message {
  const { callIds } = endpoint.dialect;
  const text = wellFormed(message.text);
  if (message.role === "user") return { ...message, text: text.trim() ? text : "(nothing)" };
  if (message.role === "tool") {
    return {
      ...message,
      call: fitId(message.call, callIds),
      text: `${message.ok ? "Success" : "Failure"}: ${text}`,
    };
  }
  return {
    role: "assistant",
    text: text.trim() ? text : message.calls.length > 0 ? "" : "(no reply)",
    calls: message.calls.map((call) => fitCall(call, callIds)),
    reasoning: message.reasoning?.by === authorOf(endpoint) ? message.reasoning : undefined,
  };
}

function fitCall({ id, name, arguments: json }: ToolCall, callIds: RegExp): ToolCall {
  return {
    id: fitId(id, callIds),
    name: name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    // Servers refuse, for good, a history that holds arguments that are not a JSON object.
    arguments: isJsonObject(json) ? wellFormed(json) : "{}",
  };
}

function fitId(id: string, accepted: RegExp): string {
  return accepted.test(id) ? id : createHash("sha256").update(id).digest("hex").slice(0, 9);
}

function isJsonObject(json: string): boolean {
  try {
    return Object.getPrototypeOf(JSON.parse(json)) === Object.prototype;
  } catch {
    return false;
  }
}
