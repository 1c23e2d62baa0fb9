import { ModelFailure } from "../../model/model.ts";
import { excerpt } from "../../process/excerpt.ts";
import type { Message } from "../../schema/events/conversation.ts";
import type { Thread } from "../../schema/events/thread.ts";
import { bytesFor, tokensOf } from "../../schema/events/tokens.ts";
import { healthOf } from "../../schema/fold/models.ts";
import { threadOf } from "../../schema/fold/threads.ts";
import type { Agent } from "../agent.ts";
import { takeModel } from "../fallback.ts";
import summarizePrompt from "../prompts/summarize.md";
import { type Prompt, request } from "../request.ts";
import { fill } from "../template.ts";
import type { Turn } from "../worker.ts";
import { summaryFromJournal } from "./rewrites.ts";

/** The second failure in a row is not waited out. */
const TRIES = 2;
const BYTES_PER_WORD = 8;
/** Room for the model to reason before it writes. */
const MAX_REPLY_TOKENS = 8000;
const WINDOW_MARGIN = 0.95;

interface Wanted {
  /** The thread with its old results masked, for when it no longer fits as it is. */
  masked: Message[];
  bytes: number;
}

/** What the thread has done, in at most `bytes`: in the model's words, or from the journal if it gives none. */
export async function summarize(agent: Agent, wanted: Wanted, turn: Turn): Promise<string> {
  const written = await askForSummary(agent, wanted, turn).catch((error) => {
    // If the refusal is not about this request alone, the next step meets it too.
    if (error instanceof ModelFailure) return "";
    throw error;
  });
  const thread = threadOf(agent.toolbox.recorder.state, agent.thread);
  return written ? excerpt(written, wanted.bytes) : summaryFromJournal(thread, wanted.bytes);
}

async function askForSummary(agent: Agent, wanted: Wanted, turn: Turn): Promise<string> {
  const { recorder } = agent.toolbox;
  const model = takeModel(agent);
  const prompt = promptFor(threadOf(recorder.state, agent.thread), recorder.state.model?.window ?? 0, wanted);
  if (!prompt || turn.mustStop() || (healthOf(recorder.state).outage?.failures ?? 0) >= TRIES) return "";

  const answer = await request(agent, model, prompt, turn.signal);
  if (!answer) return "";
  const { text, calls, charge } = answer;
  recorder.record({ type: "summary.received", thread: agent.thread, text, ...charge });
  // What comes with a call is a word about the call.
  return calls.length > 0 ? "" : text.trim();
}

/** The thread as it is, if that fits: the provider has it cached, and the model sees all that it saw. */
function promptFor(thread: Thread, window: number, { masked, bytes }: Wanted): Prompt | undefined {
  if (!thread.messages.some(({ role }) => role === "assistant")) return undefined;
  const ask: Message = {
    role: "user",
    text: fill(summarizePrompt, { words: Math.floor(bytes / BYTES_PER_WORD) }),
  };
  return (thread.overflowed ? [masked] : [thread.messages, masked])
    .map((history) => {
      const messages = [...history, ask];
      const tokens = Math.ceil((thread.fixedEstimate + tokensOf(messages)) * thread.density);
      const maxTokens = Math.min(MAX_REPLY_TOKENS, Math.floor(window * WINDOW_MARGIN) - tokens);
      return { purpose: "compact" as const, messages, tokens, maxTokens };
    })
    .find(({ maxTokens }) => bytesFor(maxTokens) >= bytes);
}
