import { isDeepStrictEqual } from "node:util";
import type { Model, Suspicion } from "../model/model.ts";
import type { Message } from "../schema/events/conversation.ts";
import type { OptionalPart, Retry } from "../schema/events/retry.ts";
import { healthOf } from "../schema/fold/models.ts";
import type { RunState } from "../schema/fold/state.ts";
import { afterRewrite, type Rewrite, type Thread, threadOf } from "../schema/fold/threads.ts";
import { formatCount, oneLine } from "../util/format.ts";
import type { Agent } from "./agent.ts";
import { masking, replacement, summaryBytes, summaryFromJournal } from "./context/rewrites.ts";
import { SMALLEST_GUESSED_WINDOW } from "./context/size.ts";

export const AS_IT_IS: Retry = { change: "none", without: [] };
export const SMALLER: Retry = { change: "shrink", without: [] };

/** Of the largest prompt that is known to fit: what a shrunk one may take. */
const SHRUNK_SHARE = 0.75;

const PART_NAMES: Record<OptionalPart, string> = {
  reasoning: "earlier reasoning",
  images: "images",
  "repeated-roles": "roles that do not alternate",
  "system-role": "a system message",
  usage: "the request for token counts",
  caching: "the fields for caching",
  effort: "the fields for reasoning effort",
  "replies-over-32k": "room for over 32k tokens of reply",
  "replies-over-8k": "room for over 8k tokens of reply",
};

/** One step's prompt, changed as the pending retry says. */
export interface NextPrompt {
  thread: Thread;
  without: OptionalPart[];
  /** For when the server has replied to it: puts the changes on the record. */
  keep(): void;
}

/**
 * The next way to make a refused request, from the least loss to the most. Undefined when all have been tried.
 * `first` comes before any change.
 */
export function nextRetry(
  state: RunState,
  name: string,
  model: Model,
  suspect: Suspicion,
  first: Retry[],
): Retry | undefined {
  const { accepted, without: known, refusals } = healthOf(state);
  const tried = refusals[name]?.retries ?? [];
  const last = tried.at(-1) ?? AS_IT_IS;
  const { messages } = threadOf(state, name);
  const isSent = (part: OptionalPart): boolean => !known.includes(part);
  const inHistory = partsIn(messages).filter(isSent);
  const fields = model.optionalFields.filter(isSent);
  const change = (change: Retry["change"]): Retry => ({ change, without: [] });

  const named = suspect.named
    .filter((part) => [...inHistory, ...fields].includes(part) && !last.without.includes(part))
    .map((part) => ({ ...last, without: [...last.without, part] }));
  // Fields that a server has accepted before are not what it refuses now.
  const guesses = accepted > 0 ? inHistory : [...fields, ...inHistory];
  const ofPrompt = [
    ...(mayBeTooLarge(state, name) ? [SMALLER] : []),
    ...guesses.map((part) => ({ ...AS_IT_IS, without: [part] })),
  ];
  const ofContent = [change("drop-reply"), ...(messages.length > 1 ? [change("fresh-context")] : [])];
  return [...first, ...named, ...(suspect.isAboutReply ? [] : ofPrompt), ...ofContent].find(
    (retry) => !tried.some((earlier) => isDeepStrictEqual(earlier, retry)),
  );
}

/** Whether the thread's prompt is larger than any that the server has accepted, and can be made smaller. */
export function mayBeTooLarge(state: RunState, name: string): boolean {
  const { messages, tokens, estimate } = threadOf(state, name);
  return estimate > healthOf(state).accepted && tokens > SMALLEST_GUESSED_WINDOW && messages.length > 1;
}

/** Nothing is recorded yet, so a change that does not help costs the thread nothing. */
export function nextPrompt(agent: Agent): NextPrompt {
  const { recorder } = agent.toolbox;
  const thread = threadOf(recorder.state, agent.thread);
  const { retries = [], reason = "" } = healthOf(recorder.state).refusals[agent.thread] ?? {};
  const { change, without } = retries.at(-1) ?? AS_IT_IS;
  const rewrite = rewriteFor(agent, change, reason);
  const warn = (what: string): void => recorder.record({ type: "run.warned", message: `${what} ${reason}` });

  const keep = (): void => {
    if (rewrite) recorder.record(rewrite);
    if (change === "drop-reply")
      warn("The model's last step was dropped from its context, to get past a refusal.");
    if (change === "fresh-context") warn("The model was given a fresh context, to get past a refusal.");
    const size = change === "shrink" ? sizeLearned(recorder.state, thread) : {};
    if (change === "shrink" || without.length > 0)
      recorder.record({ type: "model.adapted", without, ...size });
    if (without.length > 0)
      warn(`Requests now go without ${without.map((part) => PART_NAMES[part]).join(" or ")}.`);
    if (size.window)
      warn(
        `The context window seems to be about ${formatCount(size.window)} tokens. If it is not, resume with --context-window.`,
      );
  };
  return { thread: rewrite ? afterRewrite(thread, rewrite) : thread, without, keep };
}

function partsIn(messages: readonly Message[]): OptionalPart[] {
  const has = (part: OptionalPart, test: (message: Message, index: number) => unknown): OptionalPart[] =>
    messages.some(test) ? [part] : [];
  const roleBefore = (index: number): string => messages[index - 1]?.role ?? "assistant";
  const hasImages = (message: Message): unknown => message.role === "tool" && message.images;
  return [
    ...has(
      "repeated-roles",
      (message, index) =>
        hasImages(message) || (message.role === "user" && roleBefore(index) !== "assistant"),
    ),
    ...has("images", hasImages),
    ...has("reasoning", (message) => message.role === "assistant" && message.reasoning),
  ];
}

function rewriteFor(agent: Agent, change: Retry["change"], reason: string): Rewrite | undefined {
  const { state } = agent.toolbox.recorder;
  const thread = threadOf(state, agent.thread);
  switch (change) {
    case "none":
      return undefined;
    case "shrink": {
      const size = (healthOf(state).accepted || thread.estimate) * thread.density * SHRUNK_SHARE;
      return (
        masking(agent, size).rewrite ??
        replacement(agent, size, summaryFromJournal(thread, summaryBytes(size)))
      );
    }
    case "drop-reply":
      return { type: "reply.dropped", thread: agent.thread, note: droppedNote(thread, reason) };
    case "fresh-context":
      // With nothing of the refused messages, not even the server's words about them.
      return replacement(
        agent,
        0,
        thread.summary,
        "The server refused the earlier messages, so they were dropped. What you changed is still there. Go on, and if you read a file that could upset a content filter, read less of it.",
      );
  }
}

function droppedNote({ messages }: Thread, reason: string): string {
  const last = messages.findLast((message) => message.role === "assistant");
  const calls = last?.calls.map(({ name }) => name) ?? [];
  return [
    `The server refused the last request: ${oneLine(reason, 200)}`,
    last && "Your last reply has been removed from this conversation.",
    calls.length > 0 && `Its calls (${calls.join(", ")}) were run, and their results are removed too.`,
    "Go on in a different way, with one small, well-formed tool call.",
  ]
    .filter(Boolean)
    .join("\n");
}

/** Shrinking may have helped by chance, so only the second time at about the same size sets the window. */
function sizeLearned(
  state: RunState,
  { estimate, density }: Thread,
): { too_large?: number; window?: number } {
  const { accepted, tooLarge } = healthOf(state);
  if (tooLarge === undefined) return { too_large: estimate };
  const too_large = Math.min(tooLarge, estimate);
  const between = Math.floor(((accepted + too_large) / 2) * density);
  return {
    too_large,
    window: Math.min(Math.max(between, SMALLEST_GUESSED_WINDOW), state.model?.window ?? between),
  };
}
