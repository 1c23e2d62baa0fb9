import { type Charge, NO_CHARGE, sumOf } from "../events/charge.ts";
import { MAIN_THREAD } from "../events/conversation.ts";
import type { RunEvent } from "../events/event.ts";
import { deliver, rewrite, type Thread } from "../events/thread.ts";
import type { Settings } from "../settings/schema.ts";
import type { LifecycleState } from "./lifecycle.ts";
import { type ThreadsState, threadOf } from "./threads.ts";

/** How things stand with another agent as the worker. It keeps its own context, and we keep only this. */
export interface AgentState {
  /** With what the run has been charged for it, since some agents only report a session's total. */
  session: { id: string; charged: Charge } | null;
  /** Messages that it has not answered. Its newest process was given the first `handed` of them. */
  unanswered: string[];
  handed: number;
  /** Once the work has passed between the main worker and the fallback agent: who has it, and when the other is free. */
  handover: { to: "fallback" | "main"; until: string } | null;
}

export const NO_AGENT: AgentState = { session: null, unanswered: [], handed: 0, handover: null };

/** Enough of a conversation for a new session to pick it up. */
const KEPT_MESSAGES = 20;

/** Whether the worker is another agent program, which chooses its own model and makes room in its own context. */
export function isOutside(state: AgentState & LifecycleState): boolean {
  return workerSettings(state).agent !== undefined;
}

/** The settings as they apply to whoever has the work now. */
export function workerSettings({ settings, handover }: AgentState & LifecycleState): Settings {
  return handover?.to === "fallback" ? fallbackSettings(settings) : settings;
}

/** The names of models are the main worker's, and would mean nothing to another agent. */
export function fallbackSettings(settings: Settings): Settings {
  const { model, review_model, fallback_model, escalate_model, fallback_agent, ...shared } = settings;
  return { ...shared, agent: fallback_agent };
}

/** Whether the worker still has what the main thread holds. Another agent loses that with its session. */
export function recallsThread(state: AgentState & LifecycleState): boolean {
  return !isOutside(state) || state.session !== null;
}

export function foldAgent(
  state: AgentState & LifecycleState & ThreadsState,
  event: RunEvent,
): Partial<AgentState & ThreadsState> | undefined {
  if (event.type === "run.resumed" || event.type === "terms.changed") {
    const { agent, fallback_agent } = state.settings;
    const isSame = event.settings.agent === agent && event.settings.fallback_agent === fallback_agent;
    if (isSame && (event.type === "terms.changed" || event.after === "crashed")) return undefined;
    // A person who resumes may have lifted the limit, so the other worker is free again.
    if (isSame) return { handover: state.handover && { ...state.handover, until: event.time } };
    return event.settings.agent === workerSettings(state).agent
      ? { handover: null }
      : { ...NO_AGENT, ...withWordsOnly(state) };
  }
  if (event.type === "worker.changed") {
    const handover = { to: event.to, until: event.until };
    return {
      ...NO_AGENT,
      unanswered: isOutside(state) ? state.unanswered : [],
      handover,
      ...withWordsOnly(state),
    };
  }
  if (!isOutside(state) || ("thread" in event && (event.thread ?? MAIN_THREAD) !== MAIN_THREAD))
    return undefined;

  const { session, unanswered, handed } = state;
  const charged = (charge: Charge): AgentState["session"] =>
    session && { ...session, charged: sumOf(session.charged, charge) };
  switch (event.type) {
    case "plan.started":
    case "round.started":
      return { unanswered: [...unanswered, event.brief] };
    case "message.added":
    case "context.carried":
      return { unanswered: [...unanswered, event.text] };
    case "agent.started":
      return {
        session: event.session === undefined ? null : session,
        handed: unanswered.length,
        ...withWordsOnly(state),
      };
    case "session.opened":
      return { session: { id: event.id, charged: NO_CHARGE } };
    case "reply.received":
      return { session: charged(event), unanswered: unanswered.slice(handed), handed: 0 };
    case "agent.stopped":
      return { session: charged(event) };
    case "context.replaced":
    case "goal.edited":
      return { session: null };
    default:
      return undefined;
  }
}

/** The newest of what was said, without calls and results: those are one worker's, and mean nothing to the next. */
export function wordsIn({ messages }: Thread): Thread["messages"] {
  const words = messages
    .filter((message) => message.role === "user" || (message.role === "assistant" && !message.calls.length))
    .slice(-KEPT_MESSAGES);
  const first = words.findIndex(({ role }) => role === "user");
  return first < 0 ? [] : words.slice(first);
}

function withWordsOnly(state: ThreadsState): Pick<ThreadsState, "threads"> {
  const thread = threadOf(state);
  const idle = { ...thread, open: [], asking: false, setbacks: 0 };
  return { threads: { [MAIN_THREAD]: deliver(rewrite(idle, wordsIn(thread))) } };
}
