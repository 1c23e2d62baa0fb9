import type { RunEvent } from "../events/event.ts";
import type { Outcome, Phase } from "../events/lifecycle.ts";
import type { Budget } from "../goal/goal.ts";
import type { Settings } from "../settings/schema.ts";

export interface LifecycleState {
  id: string;
  /** Of the newest event. */
  seq: number;
  time: string;
  started: string;
  kind: "goal" | "conversation";
  workspace: string;
  pid: number;
  supervised: boolean;
  budget: Budget;
  settings: Settings;
  phase: Phase;
  /** How the process before this one ended. An abrupt ending counts as a crash. */
  after: Outcome | "crashed" | null;
  waiting: { until: string; reason: string } | null;
  ending: { outcome: Outcome; reason: string; next: string; resumeFlags?: string; abrupt?: boolean } | null;
}

export const NO_LIFECYCLE: LifecycleState = {
  id: "",
  seq: 0,
  time: "",
  started: "",
  kind: "goal",
  workspace: "",
  pid: 0,
  supervised: false,
  budget: {},
  settings: {},
  phase: "prepare",
  after: null,
  waiting: null,
  ending: null,
};

export function foldLifecycle(state: LifecycleState, event: RunEvent): Partial<LifecycleState> | undefined {
  switch (event.type) {
    case "run.started": {
      const { run: id, time: started, kind, workspace, pid, supervised = false, budget, settings } = event;
      return { id, started, kind, workspace, pid, supervised, budget, settings };
    }
    case "run.resumed": {
      const { pid, supervised = false, budget, settings } = event;
      const after = state.ending?.abrupt ? "crashed" : event.after;
      return { pid, supervised, budget, settings, after, ending: null };
    }
    case "terms.changed":
      return { budget: event.budget, settings: event.settings };
    case "run.moved":
      return { workspace: event.workspace };
    case "run.ended": {
      const { outcome, reason, next, resume_flags: resumeFlags, abrupt } = event;
      return {
        ending: { outcome, reason, next, ...(resumeFlags && { resumeFlags }), ...(abrupt && { abrupt }) },
        waiting: null,
      };
    }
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
