import type { RunEvent } from "../events/event.ts";
import type { GoalState } from "./goal.ts";

export interface HooksState {
  /** The files whose hooks the newest process ran. */
  hookFiles: string[];
  /** A hook's objection to `done`. Only another round lifts it, so each one costs a round and is judged like one. */
  heldBack: string | null;
  /** How often a Stop hook has sent the model back to work since the user last spoke. */
  sentBack: number;
  /** Whether the newest results came from a verify, and so were shown to its hooks. */
  hooksSawResults: boolean;
}

export const NO_HOOKS: HooksState = { hookFiles: [], heldBack: null, sentBack: 0, hooksSawResults: false };

export function foldHooks(state: HooksState & GoalState, event: RunEvent): Partial<HooksState> | undefined {
  switch (event.type) {
    case "hooks.loaded":
      return { hookFiles: event.files };
    case "done.held":
      return {
        heldBack: state.goal && event.reason,
        sentBack: state.sentBack + Number(event.event === "Stop"),
      };
    case "round.started":
      return { heldBack: null };
    case "message.added":
      return event.from === "user" ? { sentBack: 0 } : undefined;
    case "verify.finished":
      return { hooksSawResults: true };
    case "baseline.finished":
    case "rollback.finished":
      return { hooksSawResults: false };
    default:
      return undefined;
  }
}
