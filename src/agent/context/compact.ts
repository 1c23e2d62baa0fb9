import { excerpt } from "../../process/excerpt.ts";
import { MAIN_THREAD, type Message } from "../../schema/events/conversation.ts";
import { mask, type Thread } from "../../schema/events/thread.ts";
import { bytesFor, tokensIn, tokensOf } from "../../schema/events/tokens.ts";
import { threadOf } from "../../schema/fold/threads.ts";
import type { Agent } from "../agent.ts";
import { essentials } from "../briefs.ts";
import { takeModel } from "../fallback.ts";
import { paragraphs, section } from "../template.ts";
import type { Turn } from "../worker.ts";
import { maskable, startOfUnseen, startOfWhole } from "./age.ts";
import { workingSize } from "./size.ts";
import { summarize } from "./summarize.ts";

// Shares of the working size. A compaction must free a lot, since each one costs the provider's cache.
const WHOLE_SHARE = 0.6;
const ENOUGH_SHARE = 0.75;
const SUMMARY_SHARE = 0.1;
const MAX_SUMMARY_TOKENS = 2000;
/** Pointers are small, but they too are sent at every step. */
const MAX_POINTERS = 100;
const SMALLEST_OPENING_BYTES = 1000;

/** Masks old tool output, and summarises only if that is not enough. */
export async function compact(agent: Agent, turn: Turn): Promise<void> {
  takeModel(agent);
  const { recorder, outputs } = agent.toolbox;
  const thread = threadOf(recorder.state, agent.thread);
  const size = workingSize(recorder.state);

  const old = maskable(thread.messages.slice(0, startOfKept(thread, size, 0)));
  for (const { output, text } of old) outputs.keep(output, text);
  const ids = old.map(({ output }) => output);
  const masked = mask(thread.messages, ids);
  if (ids.length > 0 && !isAskedFor(agent) && isEnough(thread, masked, size)) {
    recorder.record({ type: "context.masked", thread: agent.thread, outputs: ids });
    return;
  }

  const bytes = bytesFor(Math.min(size * SUMMARY_SHARE, MAX_SUMMARY_TOKENS));
  replace(agent, await summarize(agent, { masked, bytes }, turn));
}

/** A user who asks wants the context small, however much room there is. */
function isAskedFor({ thread, toolbox }: Agent): boolean {
  return thread === MAIN_THREAD && toolbox.recorder.state.compaction === "begun";
}

function isEnough(thread: Thread, masked: Message[], size: number): boolean {
  const pointers = masked.filter((message) => message.role === "tool" && message.masked).length;
  // After an overflow that our count did not foresee, the count cannot say what is enough.
  const isTrusted = !thread.overflowed || thread.tokens > size;
  return isTrusted && pointers <= MAX_POINTERS && tokensOf(masked) <= roomIn(thread, size * ENOUGH_SHARE);
}

function replace(agent: Agent, summary: string): void {
  const { recorder, outputs } = agent.toolbox;
  const thread = threadOf(recorder.state, agent.thread);
  const size = workingSize(recorder.state);
  const whole =
    paragraphs(section("Your work so far", summary), agent.job ?? essentials(recorder.state)) || "Go on.";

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
  recorder.record({ type: "context.replaced", thread: agent.thread, opening, kept, summary });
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
