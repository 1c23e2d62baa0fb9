import type { Message, ResultMessage, ToolCall, Usage } from "./conversation.ts";
import { tokensOf } from "./tokens.ts";

export interface OpenCall extends ToolCall {
  /** Set once the call has started. */
  output?: string;
  writing?: { path: string; hash: string };
}

/** One conversation with a model. The functions here are the only ways in which it changes. */
export interface Thread {
  system: string;
  messages: Message[];
  /** Messages that came in mid-step. They wait, since nothing may come between a call and its result. */
  inbox: Message[];
  asking: boolean;
  /** Calls of the newest reply that have no result yet. */
  open: OpenCall[];
  /** The size of the next prompt: the provider's last count, and an estimate for what came since. */
  tokens: number;
  /** Our own estimate of it, and of the part that no compaction can free. */
  estimate: number;
  fixedEstimate: number;
  /** The provider's last count over our estimate. Digits, or another script, can double it. */
  density: number;
  /** Whether the model has replied since the last compaction. */
  grown: boolean;
  /** Whether the prompt as it stands was refused as too long. */
  overflowed: boolean;
  /** Overflows and cut-off replies since the last whole reply. */
  setbacks: number;
  /** What the last compaction wrote of the messages that it dropped. */
  summary: string;
}

export const EMPTY_THREAD: Thread = {
  system: "",
  messages: [],
  inbox: [],
  asking: false,
  open: [],
  tokens: 0,
  estimate: 0,
  fixedEstimate: 0,
  density: 1,
  grown: false,
  overflowed: false,
  setbacks: 0,
  summary: "",
};

/** No text is this thin: a count below it means that the server left some of the prompt out. */
export const LOWEST_DENSITY = 0.45;
const HIGHEST_DENSITY = 3;
/** Providers limit how many images a request holds, and its size in bytes. */
const MAX_IMAGES = 20;
const MAX_IMAGE_BYTES = 12e6;

export function receive(thread: Thread, text: string): Thread {
  return { ...thread, inbox: [...thread.inbox, { role: "user", text }] };
}

export function deliver(thread: Thread): Thread {
  if (thread.inbox.length === 0 || thread.asking || thread.open.length > 0) return thread;
  return { ...append(thread, thread.inbox), inbox: [] };
}

export function append(thread: Thread, added: Message[]): Thread {
  const estimate = tokensOf(added);
  return {
    ...thread,
    messages: thread.messages.concat(added),
    estimate: thread.estimate + estimate,
    tokens: thread.tokens + Math.ceil(estimate * thread.density),
  };
}

/** Takes in the provider's count of the prompt that was just sent. */
export function recount(thread: Thread, { input, estimated }: Usage): Thread {
  if (estimated) return thread;
  const density = Math.min(Math.max(input / Math.max(thread.estimate, 1), LOWEST_DENSITY), HIGHEST_DENSITY);
  return { ...thread, density, tokens: Math.max(input, Math.floor(thread.estimate * density)) };
}

/** Calls that ran side by side end in any order, and some models match results to calls by place alone. */
export function answer(thread: Thread, result: ResultMessage): Thread {
  const grown = {
    ...append(withRoomForImages(thread, result), [result]),
    open: thread.open.filter(({ id }) => id !== result.call),
  };
  const at = grown.messages.findLastIndex(({ role }) => role !== "tool");
  const asked = grown.messages[at];
  if (grown.open.length > 0 || asked?.role !== "assistant" || asked.calls.length < 2) return grown;
  const place = (message: Message): number =>
    asked.calls.findIndex(({ id }) => message.role === "tool" && id === message.call);
  const results = grown.messages.slice(at + 1).sort((one, other) => place(one) - place(other));
  return { ...grown, messages: [...grown.messages.slice(0, at + 1), ...results] };
}

/** All the older images go at once, since each such change costs the provider's cache. */
function withRoomForImages(thread: Thread, result: ResultMessage): Thread {
  if (!result.images) return thread;
  const images = [...thread.messages, result].flatMap(
    (message) => (message.role === "tool" && message.images) || [],
  );
  const bytes = images.reduce((sum, image) => sum + image.bytes, 0);
  if (images.length <= MAX_IMAGES && bytes <= MAX_IMAGE_BYTES) return thread;
  const messages = editResults(
    thread.messages,
    ({ images, ...rest }) => images && { ...rest, text: `${rest.text}\n[Old image, no longer shown.]` },
  );
  return { ...rewrite(thread, messages), grown: thread.grown };
}

export function amendCall(thread: Thread, id: string, known: Partial<OpenCall>): Thread {
  return { ...thread, open: thread.open.map((call) => (call.id === id ? { ...call, ...known } : call)) };
}

export function rewrite(thread: Thread, messages: Message[]): Thread {
  const estimate = thread.fixedEstimate + tokensOf(messages);
  return {
    ...thread,
    messages,
    estimate,
    tokens: Math.ceil(estimate * thread.density),
    grown: false,
    overflowed: false,
  };
}

/** The messages with these results replaced by a pointer to their stored text. */
export function mask(messages: readonly Message[], outputs: readonly string[]): Message[] {
  const hidden = new Set(outputs);
  return editResults(messages, ({ images, ...result }) =>
    hidden.has(result.output)
      ? { ...result, text: `[old result, stored as output:${result.output}]`, masked: true }
      : undefined,
  );
}

/** `edit` gives a new result, or undefined to leave it as it is. */
function editResults(
  messages: readonly Message[],
  edit: (result: ResultMessage) => ResultMessage | undefined,
): Message[] {
  const edited = messages.map((message) => (message.role === "tool" && edit(message)) || message);
  const first = edited.findIndex((message, index) => message !== messages[index]);
  return first < 0 ? edited : [...edited.slice(0, first), ...afterChangedPrefix(edited.slice(first))];
}

export function afterChangedPrefix(messages: readonly Message[]): Message[] {
  return messages.map((message) =>
    message.role === "assistant" && message.reasoning && !message.prefixChanged
      ? { ...message, prefixChanged: true }
      : message,
  );
}

/** What the user said after that reply stays. */
export function withoutLastReply(messages: readonly Message[]): Message[] {
  const last = messages.findLastIndex(({ role }) => role === "assistant");
  return messages.filter(({ role }, index) => index < last || role === "user");
}

export function withoutReasoning(messages: readonly Message[]): Message[] {
  return messages.map((message) =>
    message.role === "assistant" ? { role: "assistant", text: message.text, calls: message.calls } : message,
  );
}
