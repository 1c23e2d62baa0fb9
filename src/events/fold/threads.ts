import { MAIN_THREAD, type Message, type ToolCall } from "../conversation.ts";
import type { RunEvent } from "../event.ts";
import { tokensIn, tokensOf } from "../tokens.ts";

export interface OpenCall extends ToolCall {
  /** Set once the call has started. */
  output?: string;
  writing?: { path: string; hash: string };
}

export interface Thread {
  system: string;
  messages: Message[];
  /** Messages that came in mid-step. They wait, since nothing may come between a call and its result. */
  inbox: Message[];
  asking: boolean;
  /** Calls of the newest reply that have no result yet. */
  open: OpenCall[];
  /** The size of the next prompt: the provider's last count, and an estimate for what came since. */
  tokens: number;
  /** The part of `tokens` that no compaction can free. */
  fixedTokens: number;
  /** Whether anything was added since the last compaction. */
  grown: boolean;
}

export interface ThreadsState {
  model: { name: string; window: number } | null;
  threads: Record<string, Thread>;
  /** The user's newest messages, which every compaction puts back. */
  said: string[];
  /** Requests that have failed in a row. */
  failures: number;
}

export const NO_THREADS: ThreadsState = { model: null, threads: {}, said: [], failures: 0 };

const EMPTY_THREAD: Thread = {
  system: "",
  messages: [],
  inbox: [],
  asking: false,
  open: [],
  tokens: 0,
  fixedTokens: 0,
  grown: false,
};
const MAX_SAID = 100;

export function threadOf(state: ThreadsState, name: string = MAIN_THREAD): Thread {
  return state.threads[name] ?? EMPTY_THREAD;
}

/** The model's last words, if it has answered everything and called no tool. */
export function finalReply({ messages }: Thread): string | undefined {
  const last = messages.at(-1);
  return last?.role === "assistant" && last.calls.length === 0 ? last.text : undefined;
}

export function foldThreads(state: ThreadsState, event: RunEvent): Partial<ThreadsState> | undefined {
  const change = (name: string, update: (thread: Thread) => Partial<Thread>): Partial<ThreadsState> => {
    const thread = threadOf(state, name);
    return { threads: { ...state.threads, [name]: deliver({ ...thread, ...update(thread) }) } };
  };

  switch (event.type) {
    case "model.chosen":
      return { model: { name: event.name, window: event.window } };
    case "run.resumed": {
      const idle = Object.entries(state.threads).map(([name, thread]) => [
        name,
        deliver({ ...thread, asking: false }),
      ]);
      return { threads: Object.fromEntries(idle) };
    }
    case "thread.opened": {
      const fixedTokens = tokensIn(event.system) + event.tool_tokens;
      return change(event.thread, ({ messages }) => ({
        system: event.system,
        fixedTokens,
        tokens: fixedTokens + tokensOf(messages),
      }));
    }
    case "plan.started":
    case "round.started":
      return change(MAIN_THREAD, (thread) => receive(thread, event.brief));
    case "message.added":
      return {
        ...change(event.thread, (thread) => receive(thread, event.text)),
        said: event.from === "user" ? [...state.said, event.text].slice(-MAX_SAID) : state.said,
      };
    case "request.started":
      return change(event.thread, () => ({ asking: true }));
    case "request.failed":
      return { ...change(event.thread, () => ({ asking: false })), failures: state.failures + 1 };
    case "summary.received":
      return { ...change(event.thread, () => ({ asking: false })), failures: 0 };
    case "reply.received": {
      const reply: Message = { role: "assistant", text: event.text, calls: event.calls };
      const answered = (thread: Thread): Partial<Thread> => ({
        ...append({ ...thread, tokens: event.usage.input }, [reply]),
        asking: false,
        open: event.calls,
      });
      return { ...change(event.thread, answered), failures: 0 };
    }
    case "tool.started":
      return change(event.thread, (thread) => amendCall(thread, event.call, { output: event.output }));
    case "file.writing":
      return change(event.thread, (thread) =>
        amendCall(thread, event.call, { writing: { path: event.path, hash: event.hash } }),
      );
    case "tool.finished": {
      const { call, name, ok, text, output } = event;
      return change(event.thread, (thread) => ({
        ...append(thread, [{ role: "tool", call, name, ok, text, output }]),
        open: thread.open.filter(({ id }) => id !== call),
      }));
    }
    case "context.masked":
      return change(event.thread, (thread) => rewrite(thread, mask(thread.messages, event.outputs)));
    case "context.replaced":
      return change(event.thread, (thread) =>
        rewrite(thread, [
          { role: "user", text: event.opening },
          ...thread.messages.slice(thread.messages.length - event.kept),
        ]),
      );
    default:
      return undefined;
  }
}

/** The messages with these results replaced by a pointer to their stored text. */
export function mask(messages: readonly Message[], outputs: readonly string[]): Message[] {
  const hidden = new Set(outputs);
  return messages.map((message) =>
    message.role === "tool" && hidden.has(message.output)
      ? { ...message, text: `[old result, stored as output:${message.output}]` }
      : message,
  );
}

function receive(thread: Thread, text: string): Partial<Thread> {
  return { inbox: [...thread.inbox, { role: "user", text }] };
}

function deliver(thread: Thread): Thread {
  if (thread.inbox.length === 0 || thread.asking || thread.open.length > 0) return thread;
  return { ...thread, ...append(thread, thread.inbox), inbox: [] };
}

function append(thread: Thread, added: Message[]): Partial<Thread> {
  return { messages: thread.messages.concat(added), tokens: thread.tokens + tokensOf(added), grown: true };
}

function rewrite(thread: Thread, messages: Message[]): Partial<Thread> {
  return { messages, tokens: thread.fixedTokens + tokensOf(messages), grown: false };
}

function amendCall(thread: Thread, id: string, known: Partial<OpenCall>): Partial<Thread> {
  return { open: thread.open.map((call) => (call.id === id ? { ...call, ...known } : call)) };
}
