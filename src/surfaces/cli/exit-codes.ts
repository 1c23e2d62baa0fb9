import type { Outcome } from "../../schema/events/lifecycle.ts";

export const EXIT_CODES: Record<Outcome, number> = {
  done: 0,
  replied: 0,
  failed: 1,
  exhausted: 3,
  blocked: 4,
  stalled: 4,
  paused: 130,
};

/** No run started. */
export const USAGE_EXIT_CODE = 2;
