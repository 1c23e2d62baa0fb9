import { excerpt } from "../../process/excerpt.ts";
import { MAIN_THREAD, type Message } from "../../schema/events/conversation.ts";
import { mask, type Thread } from "../../schema/events/thread.ts";
import { bytesFor, tokensIn, tokensOf } from "../../schema/events/tokens.ts";
import { type Rewrite, threadOf } from "../../schema/fold/threads.ts";
import { oneLine } from "../../util/format.ts";
import type { Agent } from "../agent.ts";
import { essentials } from "../briefs.ts";
import { paragraphs, section } from "../template.ts";
import { maskable, startOfUnseen, startOfWhole } from "./age.ts";

// Shares of the size to fit in. A compaction must free a lot, since each one costs the provider's cache.
const WHOLE_SHARE = 0.6;
const ENOUGH_SHARE = 0.75;
const SUMMARY_SHARE = 0.1;
const MAX_SUMMARY_TOKENS = 2000;
/** Pointers are small, but they too are sent at every step. */
const MAX_POINTERS = 100;
const SMALLEST_OPENING_BYTES = 1000;

interface Masking {
  masked: Message[];
  /** Undefined if masking does not free enough. */
  rewrite?: Rewrite;
}

/** The thread with its old results masked, to fit in `size` tokens. Stores their text, and records nothing. */
export function masking({ toolbox: { recorder, outputs }, thread: name }: Agent, size: number): Masking {
  const thread = threadOf(recorder.state, name);
  const old = maskable(thread.messages.slice(0, startOfKept(thread, size, 0)));
  for (const { output, text } of old) outputs.keep(output, text);
  const ids = old.map(({ output }) => output);
  const masked = mask(thread.messages, ids);
  if (ids.length === 0 || !isEnough(thread, masked, size)) return { masked };
  return { masked, rewrite: { type: "context.masked", thread: name, outputs: ids } };
}

/** A new opening in place of the older messages, with as many of the newest as fit in `size` tokens. */
export function replacement(agent: Agent, size: number, summary: string, note = ""): Rewrite {
  const { recorder, outputs } = agent.toolbox;
  const thread = threadOf(recorder.state, agent.thread);
  const whole =
    paragraphs(section("Your work so far", summary), agent.job ?? essentials(recorder.state), note) ||
    "Go on.";

  // Only when the window cannot hold even this is any of it cut, and the model can read the rest.
  const id = String(recorder.state.seq + 1);
  const window = recorder.state.model?.window ?? size;
  const opening = excerpt(
    whole,
    Math.max(bytesFor(roomIn(thread, window * ENOUGH_SHARE)), SMALLEST_OPENING_BYTES),
    id,
  );
  if (opening !== whole) outputs.keep(id, whole);

  const start = startOfKept(thread, size, tokensIn(opening));
  const kept =
    thread.messages.length - Math.max(start, isAskedFor(agent) ? startOfUnseen(thread.messages) : 0);
  return { type: "context.replaced", thread: agent.thread, opening, kept, summary };
}

export function summaryBytes(size: number): number {
  return bytesFor(Math.min(size * SUMMARY_SHARE, MAX_SUMMARY_TOKENS));
}

/** A user who asks wants the context small, however much room there is. */
export function isAskedFor({ thread, toolbox }: Agent): boolean {
  return thread === MAIN_THREAD && toolbox.recorder.state.compaction === "begun";
}

/** The last summary, then as many of the newest things said and done as fit. */
export function summaryFromJournal({ summary, messages }: Thread, bytes: number): string {
  const results = new Map(
    messages.flatMap((message) => (message.role === "tool" ? [[message.call, message]] : [])),
  );
  const lines = messages.flatMap((message) => {
    if (message.role !== "assistant") return [];
    const calls = message.calls.map(({ id, name, arguments: json }) => {
      const result = results.get(id);
      return `- ${name} ${oneLine(json)}: ${result?.ok ? "ok" : `failed: ${oneLine(result?.text ?? "", 80)}`}`;
    });
    return message.text.trim() ? [`- You said: ${oneLine(message.text, 200)}`, ...calls] : calls;
  });
  const earlier = excerpt(summary, bytes / 2);
  let room = bytes - Buffer.byteLength(earlier);
  const tooOld = lines.findLastIndex((line) => {
    room -= Buffer.byteLength(line) + 1;
    return room < 0;
  });
  return paragraphs(earlier, lines.slice(tooOld + 1).join("\n"));
}

function isEnough(thread: Thread, masked: Message[], size: number): boolean {
  const pointers = masked.filter((message) => message.role === "tool" && message.masked).length;
  // After an overflow that our count did not foresee, the count cannot say what is enough.
  const isTrusted = !thread.overflowed || thread.tokens > size;
  return isTrusted && pointers <= MAX_POINTERS && tokensOf(masked) <= roomIn(thread, size * ENOUGH_SHARE);
}

/** Results that the model has yet to see stay if there is any room for them, or it would only ask again. */
function startOfKept(thread: Thread, size: number, taken: number): number {
  const { messages } = thread;
  const whole = startOfWhole(messages, roomIn(thread, size * WHOLE_SHARE) - taken);
  const unseen = startOfUnseen(messages);
  return tokensOf(messages.slice(unseen)) <= roomIn(thread, size) - taken ? Math.min(whole, unseen) : whole;
}

/** How much of our estimate of messages fits in a prompt of this many of the provider's tokens. */
function roomIn({ density, fixedEstimate }: Thread, tokens: number): number {
  return tokens / density - fixedEstimate;
}
