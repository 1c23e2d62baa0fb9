import type { NewEvent, RunEvent } from "../events/event.ts";
import { type AttemptsState, foldAttempts, NO_ATTEMPTS } from "./attempts.ts";
import { NO_PARTS, type PartsState } from "./parts.ts";

/** All that is needed to go on with a run. It is plain JSON, and does not grow with the run's length. */
export type RunState = PartsState & AttemptsState;

/** How the parts of a run read its state and add to its journal. */
export interface Recorder {
  readonly state: RunState;
  /** Returns once the event is on disk and `state` includes it. */
  record(event: NewEvent): void;
}

export const EMPTY_STATE: RunState = { ...NO_PARTS, ...NO_ATTEMPTS };

/** The one pure fold of the journal. A topic of its own is a file here, and a line in `parts.ts`. */
export const fold: (state: RunState, event: RunEvent) => RunState = foldAttempts;
