import { MAIN_THREAD } from "../events/conversation.ts";
import { threadOf } from "../events/fold/threads.ts";
import { tokensIn } from "../events/tokens.ts";
import type { Model } from "../model/model.ts";
import { specOf } from "../tools/arguments.ts";
import type { Permit, Toolbox } from "../tools/pipeline.ts";
import type { Agent } from "./agent.ts";
import { compact } from "./context/compact.ts";
import { takeModel } from "./lineup.ts";
import { runLoop } from "./loop.ts";
import type { Worker } from "./worker.ts";

interface Parts {
  model: Model;
  toolbox: Toolbox;
  system: string;
  onText(text: string): void;
}

// Refused, not left out of the list: a changed list would cost the provider's cache.
const onlyLooking: Permit = ({ name, effect }) =>
  effect === "write" || effect === "command"
    ? `${name} cannot be used while planning. Reply with your plan as a short list, and then you can use it.`
    : undefined;

/** Our own inner loop as the worker. */
export function loopWorker({ model, toolbox, system, onText }: Parts): Worker {
  const { recorder } = toolbox;
  const specs = toolbox.tools.map(specOf);
  if (threadOf(recorder.state).system === "") {
    recorder.record({
      type: "thread.opened",
      thread: MAIN_THREAD,
      system,
      tool_tokens: tokensIn(JSON.stringify(specs)),
    });
  }
  const actor: Agent = { model, toolbox, specs, thread: MAIN_THREAD, onText };
  const planner: Agent = { ...actor, toolbox: { ...toolbox, permits: [onlyLooking, ...toolbox.permits] } };
  takeModel(actor);
  return {
    plan: (turn) => runLoop(planner, "plan", turn),
    act: (turn) => runLoop(actor, "act", turn),
    compact: (turn) => compact({ ...actor, onText: () => {} }, turn),
  };
}
