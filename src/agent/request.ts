import { type Model, ModelFailure, type Reply } from "../model/model.ts";
import type { Message, Usage } from "../schema/events/conversation.ts";
import { tokensOf } from "../schema/events/tokens.ts";
import { threadOf } from "../schema/fold/threads.ts";
import { messageOf } from "../util/errors.ts";
import type { Agent, Purpose } from "./agent.ts";
import { recover } from "./recovery.ts";

export interface Prompt {
  purpose: Purpose;
  messages: readonly Message[];
  /** Its size, which is what the run is charged for if the provider does not count. */
  tokens: number;
  maxTokens?: number;
}

export type Answer = Omit<Reply, "usage" | "cost"> & { usage: Usage; cost: number | null };

/** Makes one attempt, on the record. Undefined if it failed, and the next need not wait. */
export async function request(
  agent: Agent,
  model: Model,
  { purpose, messages, tokens, maxTokens }: Prompt,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const { thread, specs: tools, onText } = agent;
  const { recorder } = agent.toolbox;
  const { system } = threadOf(recorder.state, thread);
  const estimate: Usage = {
    input: tokens,
    cached: 0,
    cache_write: 0,
    output: 0,
    reasoning: 0,
    estimated: true,
  };
  const costOf = (usage: Usage): number | null => model.price?.of(usage) ?? null;

  signal.throwIfAborted();
  recorder.record({ type: "request.started", thread, usage: estimate, cost: costOf(estimate) });
  try {
    const run = recorder.state.id;
    const reply = await model.complete({
      system,
      messages,
      tools,
      run,
      phase: agent.purpose ?? purpose,
      maxTokens,
      signal,
      onText,
    });
    const usage = reply.usage ?? { ...estimate, output: tokensOf([{ role: "assistant", ...reply }]) };
    const reported = model.price?.source === "settings" ? undefined : reply.cost;
    return { ...reply, usage, cost: reported ?? costOf(usage) };
  } catch (error) {
    if (error instanceof ModelFailure) {
      recover(agent, model, error);
      return undefined;
    }
    recorder.record({
      type: "request.failed",
      thread,
      kind: "interrupted",
      reason: messageOf(error),
      charged: true,
    });
    throw error;
  }
}
