import { MAIN_THREAD } from "../events/conversation.ts";
import type { RunEvent } from "../events/event.ts";
import { digestOf, fingerprint } from "../events/fingerprint.ts";
import type { LifecycleState } from "./lifecycle.ts";
import type { PursuitState } from "./pursuit.ts";
import { type ThreadsState, threadOf } from "./threads.ts";

/** A finished tool call, reduced to what shows whether the model is going round in circles. */
export interface Action {
  name: string;
  call: string;
  result: string;
  ok: boolean;
  seconds: number;
}

/** Kept apart from the conversation, so that no compaction makes a loop look new. */
export interface ActionsState {
  actions: Action[];
  /** When the newest call started, in the run's own time. */
  actionStart: number;
}

export const NO_ACTIONS: ActionsState = { actions: [], actionStart: 0 };

const KEPT = 24;

export function foldActions(
  state: ActionsState & ThreadsState & PursuitState & LifecycleState,
  event: RunEvent,
  thread: string = MAIN_THREAD,
): Partial<ActionsState> | undefined {
  switch (event.type) {
    case "tool.started":
      return event.thread === thread ? { actionStart: event.elapsed } : undefined;
    case "tool.finished": {
      const call =
        event.thread === thread && threadOf(state, thread).open.find(({ id }) => id === event.call);
      // Calls that a kill or a pause cut short are ours to repeat, not a habit of the model's.
      if (!call || event.interrupted) return undefined;
      const action: Action = {
        name: event.name,
        call: digestOf(event.name + call.arguments),
        // In a success, a clock that moves may be the very thing that is being watched.
        result: event.ok ? digestOf(event.text.replace(/output:[\w-]+/g, "")) : fingerprint(event.text),
        ok: event.ok,
        seconds: Math.round(event.elapsed - state.actionStart),
      };
      return { actions: [...state.actions.slice(1 - KEPT), action] };
    }
    case "run.ended":
      // Each turn of a conversation is a process of its own.
      return state.kind === "conversation" ? NO_ACTIONS : undefined;
    case "round.started":
    case "plan.started":
      // A round that was merely cut in two goes on with its history.
      return state.planned && event.type === "round.started" && state.turnEnd === "crowded"
        ? undefined
        : NO_ACTIONS;
    default:
      return undefined;
  }
}
