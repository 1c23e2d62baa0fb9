import type { Settings } from "../../config/settings/schema.ts";
import type { Budget } from "../../goal/goal.ts";
import type { RunEvent } from "../event.ts";
import type { Outcome, Phase } from "../lifecycle.ts";

export interface LifecycleState {
  id: string;
  /** Of the newest event. */
  seq: number;
  time: string;
  started: string;
  kind: "goal" | "conversation";
  workspace: string;
  pid: number;
  budget: Budget;
  settings: Settings;
  phase: Phase;
  /** How the process before this one ended. */
  after: Outcome | "crashed" | null;
  waiting: { until: string; reason: string } | null;
  ending: { outcome: Outcome; reason: string; next: string } | null;
}

export const NO_LIFECYCLE: LifecycleState = {
  id: "",
  seq: 0,
  time: "",
  started: "",
  kind: "goal",
  workspace: "",
  pid: 0,
  budget: {},
  settings: {},
  phase: "prepare",
  after: null,
  waiting: null,
  ending: null,
};

export function foldLifecycle(_state: LifecycleState, event: RunEvent): Partial<LifecycleState> | undefined {
  switch (event.type) {
    case "run.started": {
      const { run: id, time: started, kind, workspace, pid, budget, settings } = event;
      return { id, started, kind, workspace, pid, budget, settings };
    }
    case "run.resumed": {
      const { pid, budget, settings, after } = event;
      return { pid, budget, settings, after, ending: null };
    }
    case "run.ended":
      return { ending: { outcome: event.outcome, reason: event.reason, next: event.next }, waiting: null };
    case "phase.started":
      return { phase: event.phase };
    case "run.waiting":
      return { waiting: { until: event.until, reason: event.reason } };
    case "wait.finished":
      return { waiting: null };
    default:
      return undefined;
  }
}
