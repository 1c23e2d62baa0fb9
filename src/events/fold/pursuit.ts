import type { Goal } from "../../goal/goal.ts";
import type { RunEvent } from "../event.ts";
import type { PlanStep, Verdict } from "../pursuit.ts";

export interface PursuitState {
  goal: Goal | null;
  /** The turn that has begun and not finished, which a resume goes back into. */
  stage: "between" | "planning" | "acting" | "verifying";
  /** Steps taken in that turn. */
  turnSteps: number;
  planned: boolean;
  plan: PlanStep[];
  notes: string;
  blocker: string | null;
  baseline: Verdict | null;
  latest: Verdict | null;
  idle: number;
  /** The newest rounds, a line each. */
  rounds: { round: number; summary: string }[];
}

export const NO_PURSUIT: PursuitState = {
  goal: null,
  stage: "between",
  turnSteps: 0,
  planned: false,
  plan: [],
  notes: "",
  blocker: null,
  baseline: null,
  latest: null,
  idle: 0,
  rounds: [],
};

const MAX_ROUNDS = 100;

export function foldPursuit(state: PursuitState, event: RunEvent): Partial<PursuitState> | undefined {
  switch (event.type) {
    case "run.started":
      return { goal: event.goal };
    case "run.resumed":
      return event.after === "crashed" ? { goal: event.goal } : { goal: event.goal, blocker: null, idle: 0 };
    case "baseline.finished": {
      const verdict = { tree: event.tree, passed: event.passed, results: event.results };
      return { baseline: verdict, latest: verdict };
    }
    case "plan.started":
      return { stage: "planning", turnSteps: 0 };
    case "plan.updated":
      return { plan: event.steps, notes: event.notes ?? state.notes };
    case "plan.finished":
      return { stage: "between", planned: true };
    case "round.started":
      return { stage: "acting", turnSteps: 0 };
    case "reply.received":
      return { turnSteps: state.turnSteps + 1 };
    case "blocker.reported":
      return { blocker: event.reason };
    case "act.finished":
      return { stage: "verifying" };
    case "verify.finished":
      return {
        stage: "between",
        idle: event.idle,
        rounds: [
          ...state.rounds,
          {
            round: event.round,
            summary: event.results.map(({ name, summary }) => `${name}: ${summary}`).join("; "),
          },
        ].slice(-MAX_ROUNDS),
        latest: { tree: event.tree, passed: event.passed, results: event.results },
      };
    default:
      return undefined;
  }
}
