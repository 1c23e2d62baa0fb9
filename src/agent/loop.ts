import { finalReply, threadOf } from "../events/fold/threads.ts";
import type { TurnEnd } from "../events/pursuit.ts";
import { callTool } from "../tools/pipeline.ts";
import type { Agent, Purpose } from "./agent.ts";
import { ask } from "./ask.ts";
import { isCrowded, resultBytes } from "./context/size.ts";
import type { Turn } from "./worker.ts";

/** The inner loop: ask, run the calls, repeat. All that it knows is in the thread, so it can stop anywhere. */
export async function runLoop(agent: Agent, purpose: Purpose, { signal, mustStop }: Turn): Promise<TurnEnd> {
  const { toolbox, thread } = agent;
  const { recorder } = toolbox;
  for (;;) {
    if (finalReply(threadOf(recorder.state, thread)) !== undefined) return "replied";
    const stop = mustStop() ?? (isCrowded(recorder.state, thread) && "crowded");
    if (stop) return stop;

    const calls = await ask(agent, purpose, signal);
    const maxBytes = resultBytes(recorder.state, calls.length);
    for (const call of calls) {
      signal.throwIfAborted();
      await callTool(toolbox, call, { thread, maxBytes, signal });
    }
  }
}
