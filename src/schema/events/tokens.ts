import type { Message } from "./conversation.ts";

// Code averages a little over three bytes a token, and guessing high is the safe side.
const BYTES_PER_TOKEN = 3;
const FRAMING_TOKENS = 8;
/** Providers scale a picture down to about this. */
const IMAGE_TOKENS = 1600;

/** A message never changes, and every step asks about all of them. */
const counted = new WeakMap<Message, number>();

export function tokensIn(text: string): number {
  // The fold also runs in a browser, which has no Buffer.
  const bytes = globalThis.Buffer?.byteLength(text) ?? new TextEncoder().encode(text).length;
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

export function bytesFor(tokens: number): number {
  return Math.floor(tokens * BYTES_PER_TOKEN);
}

export function tokensOf(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + (counted.get(message) ?? count(message)), 0);
}

function count(message: Message): number {
  const tokens = FRAMING_TOKENS + tokensIn(message.text) + beyondText(message);
  counted.set(message, tokens);
  return tokens;
}

function beyondText(message: Message): number {
  if (message.role === "user") return 0;
  if (message.role === "tool") return IMAGE_TOKENS * (message.images?.length ?? 0);
  const calls = message.calls.length > 0 ? tokensIn(JSON.stringify(message.calls)) : 0;
  // Much of stored reasoning is signatures and encryption, which cost no tokens.
  return calls + (message.reasoning ? Math.ceil(tokensIn(JSON.stringify(message.reasoning)) / 2) : 0);
}
