import type { ToolCall } from "../events/conversation.ts";
import { callTool } from "../tools/pipeline.ts";
import type { Agent } from "./agent.ts";
import { resultBytes } from "./context/size.ts";

const MAX_SIDE_BY_SIDE = 8;

/** Runs a reply's calls in order, except that neighbours which only read run side by side. */
export async function runCalls(
  { toolbox, thread }: Agent,
  calls: readonly ToolCall[],
  signal: AbortSignal,
): Promise<void> {
  const maxBytes = resultBytes(toolbox.recorder.state, calls.length, thread);
  const onlyReads = (call: ToolCall): boolean =>
    toolbox.tools.find(({ name }) => name === call.name)?.effect === "read";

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

function batchesOf(calls: readonly ToolCall[], mayShare: (call: ToolCall) => boolean): ToolCall[][] {
  const batches: ToolCall[][] = [];
  for (const call of calls) {
    const last = batches.at(-1);
    if (last && last.length < MAX_SIDE_BY_SIDE && mayShare(call) && last.every(mayShare)) last.push(call);
    else batches.push([call]);
  }
  return batches;
}
