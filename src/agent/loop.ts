import { setTimeout as sleep } from "node:timers/promises";
import type { TurnEnd } from "../schema/events/pursuit.ts";
import { finalReply, threadOf } from "../schema/fold/threads.ts";
import type { Agent, Purpose } from "./agent.ts";
import { ask } from "./ask.ts";
import { runCalls } from "./calls.ts";
import { isCrowded } from "./context/size.ts";
import { correctReply } from "./correction.ts";
import { takeModel } from "./fallback.ts";
import { inFlightMayExhaust } from "./in-flight.ts";
import type { Turn } from "./worker.ts";

const POLL_MS = 25;

/** The inner loop: ask, run the calls, repeat. All that it knows is in the thread, so it can stop anywhere. */
export async function runLoop(agent: Agent, purpose: Purpose, { signal, mustStop }: Turn): Promise<TurnEnd> {
  const { recorder } = agent.toolbox;
  for (;;) {
    correctReply(agent);
    if (finalReply(threadOf(recorder.state, agent.thread)) !== undefined) return "replied";

    const model = takeModel(agent);
    const stop = mustStop() ?? (isCrowded(recorder.state, agent.thread) && "crowded");
    if (stop) return stop;
    if (inFlightMayExhaust(recorder.state, model.price)) {
      await sleep(POLL_MS);
      signal.throwIfAborted();
      continue;
    }

    const calls = await ask(agent, model, purpose, signal);
    await runCalls(agent, calls, signal);
  }
}
