import { messageOf } from "../config/errors.ts";
import type { Message, ToolCall, Usage } from "../events/conversation.ts";
import { threadOf } from "../events/fold/threads.ts";
import { tokensOf } from "../events/tokens.ts";
import { ModelFailure, type Reply } from "../model/model.ts";
import type { Agent, Purpose } from "./agent.ts";
import { Outage } from "./worker.ts";

const MAX_BACKOFF_SECONDS = 120;
const TRIES_FOR_A_NEW_SERVER = 3;
const SMALLEST_WINDOW = 2000;

/** One step's request. Gives the calls to run: none for a plain reply, or if the prompt proved too long. */
export async function ask(agent: Agent, purpose: Purpose, signal: AbortSignal): Promise<ToolCall[]> {
  const { recorder } = agent.toolbox;
  const { messages, tokens } = threadOf(recorder.state, agent.thread);
  const reply = await request(agent, purpose, messages, signal);
  if (!reply) {
    const window = Math.floor(Math.min(tokens, recorder.state.model?.window ?? tokens) * 0.9);
    if (window < SMALLEST_WINDOW)
      throw new Error("The model's context window is too small to hold the goal and the tools.");
    recorder.record({ type: "model.chosen", name: agent.model.name, window });
    return [];
  }
  const { text, usage, cutOff } = reply;
  // Some servers give no ids, or the same id twice.
  const calls = reply.calls.map((call, index) =>
    call.id && reply.calls.findIndex(({ id }) => id === call.id) === index
      ? call
      : { ...call, id: `call_${recorder.state.seq}_${index}` },
  );
  recorder.record({
    type: "reply.received",
    thread: agent.thread,
    text,
    calls,
    cut_off: cutOff,
    usage,
    cost: null,
  });
  return calls;
}

/** Makes one attempt, on the record. Undefined if the prompt is too long; an `Outage` if it is worth a retry. */
export async function request(
  agent: Agent,
  purpose: Purpose,
  messages: readonly Message[],
  signal: AbortSignal,
): Promise<(Reply & { usage: Usage }) | undefined> {
  const { thread, model, specs: tools, onText } = agent;
  const { recorder } = agent.toolbox;
  const { system, fixedTokens } = threadOf(recorder.state, thread);
  const estimate: Usage = { input: fixedTokens + tokensOf(messages), output: 0, cached: 0, estimated: true };
  const headers = { "x-untildone-run": recorder.state.id, "x-untildone-phase": purpose };

  signal.throwIfAborted();
  recorder.record({ type: "request.started", thread, usage: estimate, cost: null });
  try {
    const reply = await model.complete({ system, messages, tools, headers, signal, onText });
    return {
      ...reply,
      usage: reply.usage ?? { ...estimate, output: tokensOf([{ role: "assistant", ...reply }]) },
    };
  } catch (error) {
    const failure = error instanceof ModelFailure ? error.failure : undefined;
    const reason = messageOf(error);
    const charged = !failure || (failure.kind === "transient" && failure.billed === true);
    recorder.record({ type: "request.failed", thread, reason, charged });

    const { failures, spent } = recorder.state;
    if (failure?.kind === "overflow") return undefined;
    if (!failure || failure.kind === "fatal") throw error;
    if (failure.kind === "unreachable" && spent.steps === 0 && failures >= TRIES_FOR_A_NEW_SERVER)
      throw error;
    const backoff = Math.min(MAX_BACKOFF_SECONDS, 2 ** (failures - 2)) * (0.5 + Math.random() / 2);
    const seconds = (failure.kind === "transient" ? failure.retryAfterSeconds : undefined) ?? backoff;
    recorder.record({
      type: "run.waiting",
      reason,
      until: new Date(Date.now() + seconds * 1000).toISOString(),
    });
    throw new Outage(reason);
  }
}
