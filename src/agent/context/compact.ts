import type { Message } from "../../events/conversation.ts";
import { mask, threadOf } from "../../events/fold/threads.ts";
import { bytesFor, tokensIn, tokensOf } from "../../events/tokens.ts";
import { excerpt } from "../../process/excerpt.ts";
import type { Agent } from "../agent.ts";
import { request } from "../ask.ts";
import { essentials } from "../briefs.ts";
import summarizePrompt from "../prompts/summarize.md";
import { fill, paragraphs, section } from "../template.ts";
import type { Turn } from "../worker.ts";
import { workingSize } from "./size.ts";

const WHOLE_RESULTS = 10;
const WORTH_MASKING_TOKENS = 50;
/** Of the working size: a compaction must free a lot, since each one costs the provider's cache. */
const TARGET_SHARE = 0.5;
const SUMMARY_SHARE = 0.1;

/** Masks old tool output, and summarises only if that is not enough. */
export async function compact(agent: Agent, turn: Turn): Promise<void> {
  const { thread } = agent;
  const { recorder, outputs } = agent.toolbox;
  const { messages, fixedTokens } = threadOf(recorder.state, thread);
  const size = workingSize(recorder.state);

  const old = messages
    .filter((message) => message.role === "tool")
    .slice(0, -WHOLE_RESULTS)
    .filter(({ text }) => tokensIn(text) > WORTH_MASKING_TOKENS);
  for (const { output, text } of old) outputs.keep(output, text);
  const ids = old.map(({ output }) => output);
  const masked = mask(messages, ids);
  if (ids.length > 0 && fixedTokens + tokensOf(masked) <= size * TARGET_SHARE) {
    recorder.record({ type: "context.masked", thread, outputs: ids });
    return;
  }

  const bytes = bytesFor(Math.min(size * SUMMARY_SHARE, 2000));
  const summary = (await summarize(agent, masked, bytes, turn)) || actionsIn(messages);
  const opening = paragraphs(
    section("Your work so far", excerpt(summary, bytes)),
    essentials(recorder.state),
  );
  recorder.record({ type: "context.replaced", thread, opening, kept: 0 });
}

async function summarize(
  agent: Agent,
  messages: Message[],
  bytes: number,
  turn: Turn,
): Promise<string | undefined> {
  if (turn.mustStop()) return undefined;
  const text = fill(summarizePrompt, { words: Math.floor(bytes / 8) });
  const reply = await request(agent, "compact", [...messages, { role: "user", text }], turn.signal);
  if (!reply) return undefined;
  agent.toolbox.recorder.record({
    type: "summary.received",
    thread: agent.thread,
    text: reply.text,
    usage: reply.usage,
    cost: null,
  });
  return reply.text.trim();
}

function actionsIn(messages: readonly Message[]): string {
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
  return calls.map((call) => `- ${call.name} ${call.arguments.slice(0, 100)}`).join("\n");
}
