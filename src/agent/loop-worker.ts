import type { Model } from "../model/model.ts";
import { MAIN_THREAD } from "../schema/events/conversation.ts";
import { tokensIn } from "../schema/events/tokens.ts";
import { threadOf } from "../schema/fold/threads.ts";
import { specOf } from "../tools/arguments.ts";
import { bash } from "../tools/bash.ts";
import type { Permit, Toolbox } from "../tools/pipeline.ts";
import type { Agent } from "./agent.ts";
import { runCalls } from "./calls.ts";
import { compact } from "./context/compact.ts";
import { takeModel } from "./fallback.ts";
import { runLoop } from "./loop.ts";
import type { Turn, Worker } from "./worker.ts";

interface Parts {
  model: Model;
  toolbox: Toolbox;
  system: string;
  onText(text: string): void;
}

// Refused, not left out of the list: a changed list would cost the provider's cache.
const onlyLooking: Permit = async (tool, input, { shell, workspace }) => {
  const { name, effect, leadsToChanges } = tool;
  const refusal = (what: string): string =>
    `${what} cannot be used while planning. Reply with your plan as a short list, and then you can use it.`;
  // A program's own tool may have that name, and only ours runs in the sandbox.
  if (tool.schema !== bash.schema)
    return effect === "write" || effect === "command" || leadsToChanges?.(input) ? refusal(name) : undefined;

  const { command, background } = bash.schema.parse(input);
  if (background) return refusal("A background job");
  // There the project is read-only for it.
  if (await shell.isSandboxed()) return undefined;
  const { onlyReads } = await import("../tools/permits/only-reads.ts");
  return onlyReads(command, workspace) ? undefined : refusal("A command that may change files");
};

/** Our own inner loop as the worker. */
export function loopWorker({ model, toolbox, system, onText }: Parts): Worker {
  const { recorder } = toolbox;
  const specs = toolbox.tools.map(specOf);
  const actor: Agent = { model, toolbox, specs, thread: MAIN_THREAD, onText };
  const looking = {
    permits: [onlyLooking, ...toolbox.permits],
    commandOptions: { grant: { onlyReads: true }, takesChildren: true },
  };
  const planner: Agent = { ...actor, toolbox: { ...toolbox, ...looking } };
  openThread(actor, system);
  takeModel(actor);
  // A kill or an outage leaves a subagent's call open, and nothing else may come before its result.
  const catchUp = ({ signal }: Turn): Promise<void> =>
    runCalls(recorder.state.stage === "planning" ? planner : actor, threadOf(recorder.state).open, signal);
  return {
    plan: (turn) => catchUp(turn).then(() => runLoop(planner, "plan", turn)),
    act: (turn) => catchUp(turn).then(() => runLoop(actor, "act", turn)),
    compact: (turn) => catchUp(turn).then(() => compact({ ...actor, onText: () => {} }, turn)),
  };
}

/** A thread keeps the system text that it was opened with. */
export function openThread({ toolbox: { recorder }, thread, specs }: Agent, system: string): void {
  if (threadOf(recorder.state, thread).system !== "") return;
  recorder.record({ type: "thread.opened", thread, system, tool_tokens: tokensIn(JSON.stringify(specs)) });
}
