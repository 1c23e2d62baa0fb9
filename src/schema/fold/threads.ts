import { MAIN_THREAD } from "../events/conversation.ts";
import type { EventOf, NewEvent, RunEvent } from "../events/event.ts";
import { REVIEW_THREAD } from "../events/review.ts";
import {
  afterChangedPrefix,
  amendCall,
  answer,
  append,
  deliver,
  EMPTY_THREAD,
  mask,
  receive,
  recount,
  rewrite,
  type Thread,
  withoutLastReply,
  withoutReasoning,
} from "../events/thread.ts";
import { tokensIn } from "../events/tokens.ts";
import { foldModels, type ModelsState, NO_MODELS } from "./models.ts";

export type { OpenCall, Thread } from "../events/thread.ts";

export interface ThreadsState extends ModelsState {
  threads: Record<string, Thread>;
  /** The user's newest messages, which every compaction puts back. */
  said: string[];
}

export const NO_THREADS: ThreadsState = { ...NO_MODELS, threads: {}, said: [] };

/** An event that changes what a thread already holds. */
export type Rewrite = NewEvent<EventOf<"context.masked" | "context.replaced" | "reply.dropped">>;

const MAX_SAID = 100;
const CUT_OFF =
  "Your reply was cut off because it was too long or kept repeating itself, so no tool call in it was run. Go on in smaller steps: think less, and write a large file in several parts.";

export function threadOf(state: ThreadsState, name: string = MAIN_THREAD): Thread {
  return state.threads[name] ?? EMPTY_THREAD;
}

/** The thread of the subagent that was started by the call with this `output`. */
export function taskThread(output: string): string {
  return `task-${output}`;
}

/** The model's last words, if it has answered everything and called no tool. */
export function finalReply({ messages }: Thread): string | undefined {
  const last = messages.at(-1);
  return last?.role === "assistant" && last.calls.length === 0 ? last.text : undefined;
}

export function foldThreads(state: ThreadsState, event: RunEvent): Partial<ThreadsState> | undefined {
  const name = ("thread" in event && event.thread) || MAIN_THREAD;
  const models = foldModels(state, event, threadOf(state, name).estimate);
  if (event.type === "run.resumed") {
    const idle = Object.entries(state.threads).map(([name, thread]) => [
      name,
      deliver({ ...thread, asking: false, setbacks: 0 }),
    ]);
    return { ...models, threads: Object.fromEntries(idle) };
  }
  if (event.type === "review.started" || event.type === "review.finished") {
    const { [REVIEW_THREAD]: _, ...threads } = state.threads;
    return { threads };
  }
  const thread = foldThread(threadOf(state, name), event);
  if (!thread) return models;
  const said = saidIn(event);
  const threads = { ...state.threads, [name]: deliver(thread) };
  if (event.type === "tool.finished") delete threads[taskThread(event.output)];
  return {
    ...models,
    threads,
    said: said.length > 0 ? [...state.said, ...said].slice(-MAX_SAID) : state.said,
  };
}

function saidIn(event: RunEvent): string[] {
  if (event.type === "context.carried") return event.said;
  return event.type === "message.added" && event.from === "user" ? [event.text] : [];
}

function foldThread(thread: Thread, event: RunEvent): Thread | undefined {
  switch (event.type) {
    case "thread.opened": {
      const fixedEstimate = tokensIn(event.system) + event.tool_tokens;
      return rewrite({ ...thread, system: event.system, fixedEstimate }, afterChangedPrefix(thread.messages));
    }
    case "plan.started":
    case "round.started":
      return receive(thread, event.brief);
    case "message.added":
      return receive(thread, event.text);
    case "context.carried":
      return event.text === "" ? undefined : receive(thread, event.text);
    case "goal.edited":
      // The objective stands in the system text, which the next process then writes anew.
      return { ...thread, system: "" };
    case "request.started":
      return { ...thread, asking: true };
    case "request.failed":
      return afterFailure({ ...thread, asking: false }, event);
    case "summary.received":
      return { ...thread, asking: false };
    case "reply.received":
      return afterReply({ ...thread, asking: false }, event);
    case "tool.started":
      return amendCall(thread, event.call, { output: event.output });
    case "file.writing":
      return amendCall(thread, event.call, { writing: { path: event.path, hash: event.hash } });
    case "tool.finished": {
      const { call, name, ok, text, output, images } = event;
      return answer(thread, { role: "tool", call, name, ok, text, output, ...(images && { images }) });
    }
    case "context.masked":
    case "context.replaced":
    case "reply.dropped":
      return afterRewrite(thread, event);
    default:
      return undefined;
  }
}

export function afterRewrite(thread: Thread, event: Rewrite): Thread {
  switch (event.type) {
    case "context.masked":
      return rewrite(thread, mask(thread.messages, event.outputs));
    case "context.replaced": {
      const kept = thread.messages.slice(thread.messages.length - event.kept);
      return rewrite({ ...thread, summary: event.summary ?? "" }, [
        { role: "user", text: event.opening },
        ...afterChangedPrefix(kept),
      ]);
    }
    case "reply.dropped":
      return rewrite(thread, [...withoutLastReply(thread.messages), { role: "user", text: event.note }]);
  }
}

function afterReply(
  thread: Thread,
  { text, calls, reasoning, cut_off, usage }: EventOf<"reply.received">,
): Thread {
  const replied = {
    ...append(recount(thread, usage), [{ role: "assistant", text, calls, ...(reasoning && { reasoning }) }]),
    open: calls,
    grown: true,
    setbacks: cut_off ? thread.setbacks + 1 : 0,
  };
  // Added by the same event, so that no kill leaves a cut-off reply looking like the end of a turn.
  return cut_off ? receive(replied, CUT_OFF) : replied;
}

function afterFailure(thread: Thread, { kind, gave_up }: EventOf<"request.failed">): Thread {
  // The next model may have the room that this one lacked.
  if (gave_up) return { ...thread, setbacks: 0 };
  if (kind === "overflow") return { ...thread, overflowed: true, setbacks: thread.setbacks + 1 };
  return kind === "stale-reasoning" ? rewrite(thread, withoutReasoning(thread.messages)) : thread;
}
