import { createHash } from "node:crypto";
import type { Message, ReplyMessage, ResultMessage, ToolCall } from "../../schema/events/conversation.ts";
import type { Endpoint } from "../endpoint.ts";
import type { ModelRequest, ToolSpec } from "../model.ts";
import { allows } from "./wire.ts";

const LONE_SURROGATE = /\p{Surrogate}/gu;
const ESCAPED_SURROGATE = /\\ud[89a-f]/i;

export interface Image {
  type: string;
  base64: string;
}

/** A message that any server takes, with its images loaded. */
export type Sendable =
  Exclude<Message, ResultMessage> | (Omit<ResultMessage, "images"> & { images: Image[] });

/**
 * Puts a conversation into a wire's form, whichever models wrote it. Every step sends all of it again, and a
 * message never changes, so each is translated once.
 */
export function translator<Form>(
  toWire: (message: Sendable, endpoint: Endpoint) => Form,
): (endpoint: Endpoint, request: ModelRequest) => Form[] {
  const known = new WeakMap<Message, { endpoint: Endpoint; without: string; form: Form }>();
  return (endpoint, request) => {
    const without = request.without?.join() ?? "";
    return request.messages.map((message) => {
      const earlier = known.get(message);
      if (earlier?.endpoint === endpoint && earlier.without === without) return earlier.form;
      const form = toWire(fitMessage(message, endpoint, request), endpoint);
      known.set(message, { endpoint, without, form });
      return form;
    });
  };
}

/** Reasoning is signed or encrypted for the model that gave it, and only that one gets it back. */
export function authorOf({ wire, name }: Endpoint): string {
  return `${wire} ${name}`;
}

/** Half an emoji, left by a cut, makes strict servers refuse the whole request. */
export function wellFormed(text: string): string {
  return text.replace(LONE_SURROGATE, "\ufffd");
}

export function toolsOf({ tools }: ModelRequest): ToolSpec[] {
  return tools.map((tool) => ({ ...tool, description: wellFormed(tool.description) }));
}

export function dataUrlOf({ type, base64 }: Image): string {
  return `data:${type};base64,${base64}`;
}

export function isJsonObject(json: string): boolean {
  try {
    return Object.getPrototypeOf(JSON.parse(json)) === Object.prototype;
  } catch {
    return false;
  }
}

/** The same for JSON, in which a half can also hide as an escape. */
function wellFormedJson(json: string): string {
  if (!ESCAPED_SURROGATE.test(json)) return wellFormed(json);
  // Written anew, only the halves that have no partner are still escaped.
  return JSON.stringify(JSON.parse(json)).replace(/\\\\|\\ud[89a-f]../g, (found) =>
    found.length > 2 ? "\ufffd" : found,
  );
}

function fitMessage(message: Message, endpoint: Endpoint, request: ModelRequest): Sendable {
  if (message.role === "assistant") return fitReply(message, endpoint, request);
  if (message.role === "tool") return fitResult(message, endpoint, request);
  return { role: "user", text: message.text.trim() ? wellFormed(message.text) : "(nothing)" };
}

function fitResult(result: ResultMessage, { dialect }: Endpoint, request: ModelRequest): Sendable {
  const stored = result.images ?? [];
  const canSee = !dialect.textOnly && allows(request, "images");
  const images = stored.flatMap((image) => {
    const base64 = canSee && request.loadImage?.(image);
    return base64 ? [{ type: image.type, base64 }] : [];
  });
  const why = canSee ? "it is no longer stored" : "your server does not accept it. Check in another way";
  const note = images.length < stored.length ? `\n[You cannot see the image: ${why}.]` : "";
  return {
    ...result,
    call: fitId(result.call, dialect.callIds),
    text: `${result.ok ? "Success" : "Failure"}: ${wellFormed(result.text)}${note}`,
    images,
  };
}

function fitReply(reply: ReplyMessage, endpoint: Endpoint, request: ModelRequest): Sendable {
  const { text, calls, reasoning, prefixChanged } = reply;
  const { callIds, signsPrefix } = endpoint.dialect;
  const isValid = reasoning?.by === authorOf(endpoint) && !(signsPrefix && prefixChanged);
  return {
    role: "assistant",
    text: text.trim() ? wellFormed(text) : calls.length > 0 ? "" : "(no reply)",
    calls: calls.map((call) => fitCall(call, callIds)),
    reasoning:
      isValid && allows(request, "reasoning")
        ? JSON.parse(wellFormedJson(JSON.stringify(reasoning)))
        : undefined,
  };
}

function fitCall({ id, name, arguments: json }: ToolCall, callIds: RegExp): ToolCall {
  return {
    id: fitId(id, callIds),
    name: name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    // Servers refuse, for good, a history that holds arguments that are not a JSON object.
    arguments: isJsonObject(json) ? wellFormedJson(json) : "{}",
  };
}

function fitId(id: string, accepted: RegExp): string {
  return accepted.test(id) ? id : createHash("sha256").update(id).digest("hex").slice(0, 9);
}
