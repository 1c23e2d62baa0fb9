import { MAIN_THREAD } from "../events/conversation.ts";
import type { RunEvent } from "../events/event.ts";
import type { PlanStep, TurnEnd } from "../events/pursuit.ts";
import type { ApprovalsState } from "./approvals.ts";

export interface PursuitState {
  /** The turn that has begun and not finished, which a resume goes back into. */
  stage: "between" | "planning" | "acting" | "verifying";
  /** Steps taken in that turn. */
  turnSteps: number;
  /** How the newest round's work ended. */
  turnEnd: TurnEnd | null;
  planned: boolean;
  /** Whether the newest turn was a plan, so that the model has just been shown the checks' output. */
  justPlanned: boolean;
  /** Whether the plan was set in this turn. */
  planUpdated: boolean;
  plan: PlanStep[];
  notes: string;
  notices: string[];
  blocker: string | null;
}

export const NO_PURSUIT: PursuitState = {
  stage: "between",
  turnSteps: 0,
  turnEnd: null,
  planned: false,
  justPlanned: false,
  planUpdated: false,
  plan: [],
  notes: "",
  notices: [],
  blocker: null,
};

const MAX_NOTICES = 10;
const EDITED =
  "The user has edited the goal. Work on it as it now stands, whatever was said or planned before.";

const EXTENDED = "The user's newest message adds to the goal. What was asked before must still hold.";

export function foldPursuit(
  state: PursuitState & ApprovalsState,
  event: RunEvent,
): Partial<PursuitState> | undefined {
  switch (event.type) {
    case "run.resumed":
      // The user has seen the questions, and by resuming says to try again.
      return event.after === "blocked" ? answered(state) : undefined;
    case "plan.started":
      return { stage: "planning", turnSteps: 0, notices: [], planUpdated: false };
    case "plan.updated":
      return { plan: event.steps, notes: event.notes ?? state.notes, planUpdated: true };
    case "plan.finished":
      return { stage: "between", planned: !event.cut_short, justPlanned: true };
    case "plan.requested":
      return { planned: false };
    case "notice.queued":
      // An effect that is run again after a kill says the same again.
      return { notices: [...new Set([...state.notices, event.text])].slice(-MAX_NOTICES) };
    case "message.added":
      return event.from === "user" ? answered(state) : undefined;
    case "approval.answered": {
      const isAboutTests = state.questions.some(({ id, frees }) => id === event.id && frees);
      return isAboutTests && event.answer === "approved" ? answered(state) : undefined;
    }
    case "round.started":
      return { stage: "acting", turnSteps: 0, notices: [], justPlanned: false };
    case "reply.received":
      return event.thread === MAIN_THREAD ? { turnSteps: state.turnSteps + 1 } : undefined;
    case "blocker.reported":
      return { blocker: event.reason };
    case "review.finished":
      // The dispute is settled. If the worker stops over it again, that is for the user.
      return event.disputed.length > 0 ? { blocker: null } : undefined;
    case "act.finished":
      return { stage: "verifying", turnEnd: event.end };
    case "verify.finished": {
      const needsNewPlan = ["replan", "restart", "escalate"].includes(event.judgement.remedy ?? "");
      return { stage: "between", planned: state.planned && !needsNewPlan };
    }
    case "item.started":
      return { planned: false, plan: [] };
    case "item.finished":
      return { ...NO_PURSUIT, notes: state.notes };
    case "goal.edited":
      return { ...NO_PURSUIT, notes: state.notes, notices: [EDITED] };
    case "goal.extended":
      // A turn that was interrupted is finished first.
      return {
        planned: false,
        turnEnd: state.stage === "between" ? null : state.turnEnd,
        notices: [...state.notices, EXTENDED],
      };
    default:
      return undefined;
  }
}

function answered({ plan }: PursuitState): Partial<PursuitState> {
  return { blocker: null, plan: plan.map(unpark) };
}

function unpark(step: PlanStep): PlanStep {
  return step.status === "blocked" ? { text: step.text, status: "todo" } : step;
}
