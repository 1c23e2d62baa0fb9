import type { Message, ResultMessage } from "../../schema/events/conversation.ts";
import { tokensOf } from "../../schema/events/tokens.ts";

const WHOLE_RESULTS = 10;
/** A shorter result is hardly longer than its pointer. */
const WORTH_MASKING_CHARACTERS = 150;

/**
 * Where the part that stays whole begins: the newest steps, back to the tenth result or for as long as they fit
 * in `room`. It always begins at a reply, so that no call is parted from its result.
 */
export function startOfWhole(messages: readonly Message[], room = Number.POSITIVE_INFINITY): number {
  let start = messages.length;
  let [results, tokens] = [0, 0];
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index] as Message;
    tokens += tokensOf([message]);
    if (tokens > room) break;
    if (message.role === "tool") results++;
    if (message.role !== "assistant") continue;
    start = index;
    if (results >= WHOLE_RESULTS) break;
  }
  return start;
}

/** Where the newest step begins, if the model has yet to see its results. */
export function startOfUnseen(messages: readonly Message[]): number {
  const reply = messages.findLastIndex(({ role }) => role === "assistant");
  return messages[reply + 1]?.role === "tool" ? reply : messages.length;
}

export function maskable(messages: readonly Message[]): ResultMessage[] {
  return messages
    .filter((message) => message.role === "tool")
    .filter(({ text, images }) => images || text.length > WORTH_MASKING_CHARACTERS);
}
