import type { RunState } from "../../events/fold/state.ts";
import { threadOf } from "../../events/fold/threads.ts";
import { bytesFor } from "../../events/tokens.ts";

const CROWDED_SHARE = 0.75;
const RESULT_SHARE = 0.1;
const MAX_RESULT_BYTES = 24_000;

/** The size in tokens that a prompt should stay under. */
export function workingSize({ model }: RunState): number {
  return (model?.window ?? Number.POSITIVE_INFINITY) * CROWDED_SHARE;
}

/** A thread that was just compacted is never crowded, so that compaction cannot go round for ever. */
export function isCrowded(state: RunState, thread?: string): boolean {
  const { tokens, grown } = threadOf(state, thread);
  return tokens > workingSize(state) && (grown || state.failures > 0);
}

/** How much the model is shown of each of `count` results that arrive together. */
export function resultBytes(state: RunState, count: number): number {
  const share = bytesFor(workingSize(state) * RESULT_SHARE) * Math.min(1, 2 / Math.max(count, 1));
  return Math.max(400, Math.min(MAX_RESULT_BYTES, Math.floor(share)));
}
