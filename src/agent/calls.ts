import type { OpenCall } from "../schema/events/thread.ts";
import { parseCall } from "../tools/arguments.ts";
import { callTool } from "../tools/pipeline.ts";
import type { Agent } from "./agent.ts";
import { resultBytes } from "./context/size.ts";

const MAX_SIDE_BY_SIDE = 8;

/** Runs a reply's calls in order, except that neighbours which only read run side by side. */
export async function runCalls(
  { toolbox, thread }: Agent,
  calls: readonly OpenCall[],
  signal: AbortSignal,
): Promise<void> {
  const maxBytes = resultBytes(toolbox.recorder.state, calls.length, thread);
  const onlyReads = (call: OpenCall): boolean => {
    const tool = toolbox.tools.find(({ name }) => name === call.name);
    if (tool?.effect !== "read") return false;
    const parsed = tool.leadsToChanges && parseCall([tool], call);
    return !(parsed && "input" in parsed && tool.leadsToChanges?.(parsed.input));
  };

  for (const batch of batchesOf(calls, onlyReads)) {
    signal.throwIfAborted();
    // All are waited for, so that none records a result after the run has moved on.
    const outcomes = await Promise.allSettled(
      batch.map((call) => callTool(toolbox, call, { thread, maxBytes, signal })),
    );
    const failed = outcomes.find((outcome) => outcome.status === "rejected");
    if (failed) throw failed.reason;
  }
}

function batchesOf(calls: readonly OpenCall[], mayShare: (call: OpenCall) => boolean): OpenCall[][] {
  const batches: OpenCall[][] = [];
  for (const call of calls) {
    const last = batches.at(-1);
    if (last && last.length < MAX_SIDE_BY_SIDE && mayShare(call) && last.every(mayShare)) last.push(call);
    else batches.push([call]);
  }
  return batches;
}
