import type { Message } from "../schema/events/conversation.ts";
import { threadOf } from "../schema/fold/threads.ts";
import type { Agent } from "./agent.ts";

const MAX_IN_A_ROW = 2;

const CORRECTIONS = {
  empty: "Your reply was empty. Call a tool to go on, or say in a sentence that you have finished.",
  callAsText:
    "Your reply has a tool call written as text, so nothing was run. Make it again as a real tool call, with valid JSON and nothing around it.",
};

/** Answers a reply that would end the turn by accident, so that the model gets another try. */
export function correctReply({ toolbox: { recorder }, specs, thread }: Agent): void {
  const tools = specs.map(({ name }) => name);
  const text = correctionFor(threadOf(recorder.state, thread).messages, tools);
  if (text) recorder.record({ type: "message.added", thread, from: "untildone", text });
}

export function correctionFor(messages: readonly Message[], tools: readonly string[]): string | undefined {
  const last = messages.at(-1);
  if (last?.role !== "assistant" || last.calls.length > 0) return undefined;
  // A model that cannot do better is let go: the checks, or the user, take it from there.
  const asked = messages.slice(-2 * MAX_IN_A_ROW).filter(({ role }) => role === "user");
  if (asked.filter(({ text }) => Object.values(CORRECTIONS).includes(text)).length === MAX_IN_A_ROW)
    return undefined;
  if (last.text.trim() === "") return CORRECTIONS.empty;
  return hasCallAsText(last.text, tools) ? CORRECTIONS.callAsText : undefined;
}

/** A call must open a line. One that is quoted inside a sentence is being talked about. */
function hasCallAsText(text: string, tools: readonly string[]): boolean {
  if (/^\s*(<tool_call>|<function[=_]|\[TOOL_CALLS\])/m.test(text)) return true;
  const asJson =
    /^[ \t]*(?:\[\s*)?\{\s*"(?:name|tool)":\s*"([\w-]+)",\s*"(?:arguments|parameters|args|input)"/gm;
  const asFunction = /^[ \t]*\[?([\w-]+)\((?:\{\s*"\w+":|\w+=["'[])/gm;
  return [...text.matchAll(asJson), ...text.matchAll(asFunction)].some(([, name = ""]) =>
    tools.includes(name),
  );
}
