import type { NewEvent, RunEvent } from "../event.ts";
import { foldLifecycle, type LifecycleState, NO_LIFECYCLE } from "./lifecycle.ts";
import { foldPursuit, NO_PURSUIT, type PursuitState } from "./pursuit.ts";
import { foldSnapshots, NO_SNAPSHOTS, type SnapshotState } from "./snapshots.ts";
import { foldSpend, NO_SPEND, type SpendState } from "./spend.ts";
import { foldThreads, NO_THREADS, type ThreadsState } from "./threads.ts";

/** All that is needed to go on with a run. It is plain JSON, and does not grow with the run's length. */
export type RunState = LifecycleState & SpendState & ThreadsState & SnapshotState & PursuitState;

/** How the parts of a run read its state and add to its journal. */
export interface Recorder {
  readonly state: RunState;
  /** Returns once the event is on disk and `state` includes it. */
  record(event: NewEvent): void;
}

export const EMPTY_STATE: RunState = {
  ...NO_LIFECYCLE,
  ...NO_SPEND,
  ...NO_THREADS,
  ...NO_SNAPSHOTS,
  ...NO_PURSUIT,
};

/** The one pure fold of the journal. Each part returns only what the event changes. */
export function fold(state: RunState, event: RunEvent): RunState {
  return {
    ...state,
    seq: event.seq,
    time: event.time,
    ...foldLifecycle(state, event),
    ...foldSpend(state, event),
    ...foldThreads(state, event),
    ...foldSnapshots(state, event),
    ...foldPursuit(state, event),
  };
}
