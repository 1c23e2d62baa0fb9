import { type Model, ModelFailure, type Price, type Reply } from "../model/model.ts";
import type { Charge } from "../schema/events/charge.ts";
import type { Message, Usage } from "../schema/events/conversation.ts";
import type { OptionalPart } from "../schema/events/retry.ts";
import { tokensOf } from "../schema/events/tokens.ts";
import { healthOf } from "../schema/fold/models.ts";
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
  /** To leave out this once, beside what the server is known to refuse. */
  without?: OptionalPart[];
}

export type Answer = Omit<Reply, "usage" | "cost"> & { charge: Charge };

/** Makes one attempt, on the record. Undefined if it failed, and the next need not wait. */
export async function request(
  agent: Agent,
  model: Model,
  { purpose, messages, tokens, maxTokens, without = [] }: Prompt,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const { thread, specs: tools, onText } = agent;
  const { recorder, outputs } = agent.toolbox;
  const { system } = threadOf(recorder.state, thread);
  const estimate: Usage = {
    input: tokens,
    cached: 0,
    cache_write: 0,
    output: 0,
    reasoning: 0,
    estimated: true,
  };

  signal.throwIfAborted();
  recorder.record({ type: "request.started", thread, ...chargeAt(model.price, estimate) });
  try {
    const run = recorder.state.id;
    const reply = await model.complete({
      system,
      messages,
      tools,
      run,
      phase: agent.purpose ?? purpose,
      attempt: recorder.state.attempt?.number,
      maxTokens,
      without: [...healthOf(recorder.state).without, ...without],
      loadImage: (image) => outputs.image(image),
      signal,
      onText,
    });
    const usage = reply.usage ?? { ...estimate, output: tokensOf([{ role: "assistant", ...reply }]) };
    const reported = model.price?.source === "settings" ? undefined : reply.cost;
    const charge =
      reported === undefined
        ? chargeAt(model.price?.unreported ?? model.price, usage)
        : { usage, cost: reported };
    return { ...reply, charge };
  } catch (error) {
    if (error instanceof ModelFailure) {
      recover(agent, model, purpose, error);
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

function chargeAt(price: Price | undefined, usage: Usage): Charge {
  return {
    usage,
    cost: price?.of(usage) ?? null,
    ...(price?.source === "assumed" && { cost_estimated: true }),
  };
}
