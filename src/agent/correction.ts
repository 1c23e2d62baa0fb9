import type { ToolSpec } from "../model/model.ts";
import type { Message } from "../schema/events/conversation.ts";
import { threadOf } from "../schema/fold/threads.ts";
import type { Agent } from "./agent.ts";

/** A model that cannot do better after this many corrections is let go: the checks, or the user, take it from there. */
const MAX_IN_A_ROW = 2;
/** How far after a tool's name its first argument may come. */
const MARKUP_CHARACTERS = 200;

const EMPTY = "Your reply was empty. Call a tool to go on, or say in a sentence that you have finished.";
const CALL_AS_TEXT =
  "Your reply has a tool call written as text, so nothing was run. Make it again as a real tool call, with valid JSON and nothing around it.";

/** A line that opens with a tag or a special token that speaks of a call. */
const OPENS_A_CALL = /^\s*(<[^\s/<>]{0,20}(tool.?call|function.?call|function=|python_tag)|\[TOOL_)/im;
const INLINE_CODE = /(?<!`)`[^`\n]+`(?!`)/g;
/** A name that follows a word and a space is in a sentence, and one that follows a fence is a language. */
const BARE_NAME = /(?<![a-z,] |```|[\w-])[\w-]+/gi;

/** Answers a reply that would end the turn by accident, so that the model gets another try. */
export function correctReply({ toolbox: { recorder }, specs, thread }: Agent): void {
  const text = correctionFor(threadOf(recorder.state, thread).messages, specs);
  if (text) recorder.record({ type: "message.added", thread, from: "untildone", text });
}

export function correctionFor(messages: readonly Message[], tools: readonly ToolSpec[]): string | undefined {
  const last = messages.at(-1);
  const correction = last && faultOf(last, tools);
  if (!correction) return undefined;
  const replies = messages.filter(({ role }) => role === "assistant");
  const inARow = replies.length - 1 - replies.findLastIndex((reply) => !faultOf(reply, tools));
  return inARow % (MAX_IN_A_ROW + 1) === 0 ? undefined : correction;
}

function faultOf(message: Message, tools: readonly ToolSpec[]): string | undefined {
  if (message.role !== "assistant" || message.calls.length > 0) return undefined;
  if (message.text.trim() === "") return EMPTY;
  return hasCallAsText(message.text.replace(INLINE_CODE, ""), tools) ? CALL_AS_TEXT : undefined;
}

/** Each model has its own markup. In all of them a tool's name is soon followed by one of its arguments, as a key. */
function hasCallAsText(text: string, tools: readonly ToolSpec[]): boolean {
  if (OPENS_A_CALL.test(text)) return true;
  return [...text.matchAll(BARE_NAME)].some(({ 0: name, index }) => {
    const tool = tools.find((tool) => tool.name === name);
    if (!tool) return false;
    const after = text.slice(index + name.length, index + name.length + MARKUP_CHARACTERS);
    const keys = [
      ...after.matchAll(/(?<![a-z] )\b(\w+)\\?["']?\s*[:=<>]/gi),
      ...after.matchAll(/ (\w+)=["']/g),
    ];
    return keys.some(([, key = ""]) => Object.hasOwn(tool.parameters.properties ?? {}, key));
  });
}
