import type { Message } from "./conversation.ts";

// Code averages a little over three bytes a token, and guessing high is the safe side.
const BYTES_PER_TOKEN = 3;
const FRAMING_TOKENS = 8;

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function bytesFor(tokens: number): number {
  return Math.floor(tokens * BYTES_PER_TOKEN);
}

export function tokensOf(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => {
    const calls =
      message.role === "assistant" && message.calls.length > 0 ? JSON.stringify(message.calls) : "";
    return sum + FRAMING_TOKENS + tokensIn(message.text) + tokensIn(calls);
  }, 0);
}
