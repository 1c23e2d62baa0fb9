import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import { bytesFor, tokensOf } from "../../schema/events/tokens.ts";
import { isOutside } from "../../schema/fold/agent.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { threadOf } from "../../schema/fold/threads.ts";
import { maskable, startOfWhole } from "./age.ts";

/** The rest of the window is for the reply, and for the error in our estimates. */
const WINDOW_SHARE = 0.75;
/** Every token is paid for at every step, however large the window is. */
const DEFAULT_WORKING_SIZE = 120_000;
/** A mask costs the cache of all that follows it, so it waits until it frees this much, and twice what it rewrites. */
const SMALLEST_BATCH = 42_000;
const BATCH_SHARE = 1 / 3;
const RESULT_SHARE = 0.1;
const MAX_RESULT_BYTES = 24_000;
const MIN_RESULT_BYTES = 400;
const OVERFLOW_STEP = 0.8;
export const SMALLEST_GUESSED_WINDOW = 4000;

/** The size in tokens that a prompt should stay under. */
export function workingSize({ model, settings }: RunState): number {
  const window = model?.window ?? Number.POSITIVE_INFINITY;
  return Math.min(window * WINDOW_SHARE, settings.working_size ?? DEFAULT_WORKING_SIZE);
}

/** Whether to compact before the next step. Never twice with no request between, so it cannot go round for ever. */
export function isCrowded(state: RunState, name?: string): boolean {
  const { messages, tokens, estimate, grown, overflowed } = threadOf(state, name);
  if (state.compaction === "due" && (name ?? MAIN_THREAD) === MAIN_THREAD) return true;
  if (isOutside(state) && (name ?? MAIN_THREAD) === MAIN_THREAD) return false;
  if (overflowed || !grown) return overflowed;
  const size = workingSize(state);
  if (tokens > size) return true;

  const batch = Math.max(SMALLEST_BATCH, size * BATCH_SHARE);
  if (estimate < batch) return false;
  const from = startOfWhole(messages);
  return tokensOf(maskable(messages.slice(0, from))) >= Math.max(batch, 2 * tokensOf(messages.slice(from)));
}

/** How much the model is shown of each of `count` results that arrive together. */
export function resultBytes(state: RunState, count: number, name?: string): number {
  const tokens = (workingSize(state) * RESULT_SHARE) / Math.max(1, threadOf(state, name).density);
  const share = bytesFor(tokens) * Math.min(1, 2 / Math.max(count, 1));
  return Math.max(MIN_RESULT_BYTES, Math.min(MAX_RESULT_BYTES, Math.floor(share)));
}

/** The window to work in after the prompt was refused: the one that the provider names, if that explains it. */
export function windowAfterOverflow(state: RunState, name: string, reported: number | undefined): number {
  const { tokens } = threadOf(state, name);
  const believed = state.model?.window ?? tokens;
  if (reported !== undefined && reported < believed) return reported;
  const guess = Math.floor(Math.min(believed * OVERFLOW_STEP, tokens));
  return Math.min(believed, Math.max(guess, SMALLEST_GUESSED_WINDOW));
}
