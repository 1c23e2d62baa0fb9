import type { Model } from "../model/model.ts";
import { excerpt } from "../process/excerpt.ts";
import type { ToolCall } from "../schema/events/conversation.ts";
import { LOWEST_DENSITY, type Thread } from "../schema/events/thread.ts";
import type { Recorder } from "../schema/fold/state.ts";
import { formatCount } from "../util/format.ts";
import type { Agent, Purpose } from "./agent.ts";
import { nextModel } from "./fallback.ts";
import { type Answer, request } from "./request.ts";
import { nextPrompt } from "./retry.ts";

const MAX_SETBACKS = 8;
const CUT_OFF_BYTES = 1500;
/** Below this, no server has to drop anything. */
const SMALLEST_TRUNCATED = 4000;

/** One step's request. Gives the calls to run: none for a plain reply, or if the step must be tried again. */
export async function ask(
  agent: Agent,
  model: Model,
  purpose: Purpose,
  signal: AbortSignal,
): Promise<ToolCall[]> {
  const { recorder } = agent.toolbox;
  const { thread, without, keep } = nextPrompt(agent);
  if (thread.setbacks >= MAX_SETBACKS) {
    const reason = `${model.name} has had no room for the prompt or its reply ${MAX_SETBACKS} times in a row.`;
    recorder.record({
      type: "request.failed",
      thread: agent.thread,
      kind: "refused",
      reason,
      charged: false,
      gave_up: true,
    });
    if (!nextModel(recorder.state, agent.model, Date.now()))
      throw new Error(
        `${reason} Give it a larger context window or a lower --effort, or resume with another --model.`,
      );
    recorder.record({ type: "run.warned", message: `${reason} The run goes on without that model.` });
    return [];
  }
  const answer = await request(
    agent,
    model,
    { purpose, messages: thread.messages, tokens: thread.tokens, without },
    signal,
  );
  if (!answer) return [];

  keep();
  const { charge, cutOff } = answer;
  const kept = cutOff
    ? { text: excerpt(answer.text, CUT_OFF_BYTES), calls: [] }
    : {
        text: answer.text,
        calls: withOwnIds(answer.calls, thread, recorder.state.seq),
        reasoning: answer.reasoning,
      };
  recorder.record({ type: "reply.received", thread: agent.thread, ...kept, cut_off: cutOff, ...charge });
  if (model.mayTruncate) warnOfTruncation(recorder, thread, answer);
  return kept.calls;
}

/** Some servers give no ids, or the same ones in every reply. */
function withOwnIds(calls: ToolCall[], { messages }: Thread, seq: number): ToolCall[] {
  const taken = new Set(messages.map((message) => (message.role === "tool" ? message.call : "")));
  return calls.map((call, index) => {
    const id = call.id === "" || taken.has(call.id) ? `call_${seq}_${index}` : call.id;
    taken.add(id);
    return { ...call, id };
  });
}

function warnOfTruncation(
  recorder: Recorder,
  { estimate, density }: Thread,
  { charge: { usage } }: Answer,
): void {
  const isKnown = density === LOWEST_DENSITY;
  if (isKnown || estimate < SMALLEST_TRUNCATED || usage.input >= estimate * LOWEST_DENSITY) return;
  recorder.record({
    type: "run.warned",
    message: `The server counted ${formatCount(usage.input)} tokens of a prompt of about ${formatCount(Math.round(estimate * density))}, so it may be dropping old messages. Raise its context (for Ollama, OLLAMA_CONTEXT_LENGTH), and pass the same number as --context-window.`,
  });
}
