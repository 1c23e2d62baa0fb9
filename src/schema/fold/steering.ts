import type { RunEvent } from "../events/event.ts";

export interface SteeringState {
  isCleared: boolean;
  /** One that the user asked for. */
  compaction: "due" | "begun" | null;
  /** The run of which this one was last told. For a goal, the conversation in which it was set. */
  carriedFrom: string | null;
}

export const NO_STEERING: SteeringState = { isCleared: false, compaction: null, carriedFrom: null };

export function foldSteering(state: SteeringState, event: RunEvent): Partial<SteeringState> | undefined {
  switch (event.type) {
    case "goal.cleared":
      return { isCleared: true };
    case "run.resumed":
      return { isCleared: false };
    case "context.carried":
      return { carriedFrom: event.from };
    case "compaction.requested":
      return { compaction: "due" };
    case "phase.started":
      if (state.compaction === "begun") return { compaction: null };
      return state.compaction && event.phase === "compact" ? { compaction: "begun" } : undefined;
    default:
      return undefined;
  }
}
