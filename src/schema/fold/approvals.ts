import type { EventOf, RunEvent } from "../events/event.ts";
import type { Answer } from "../events/tool-use.ts";

/** Something that the user was asked. It can be answered later too, and the answer waits for its next asking. */
export interface Question
  extends Pick<
    EventOf<"approval.requested">,
    "id" | "subject" | "detail" | "covers" | "until" | "frees" | "about" | "diff"
  > {
  /** `waiting` holds up the run; `open` found nobody, or was cut short by a restart. */
  status: "waiting" | "open" | "approved" | "denied";
}

export interface Refusal
  extends Pick<EventOf<"tool.refused">, "name" | "summary" | "reason" | "remedy" | "question"> {
  times: number;
}

export interface ApprovalsState {
  questions: Question[];
  /** Answers for the whole run, by what they cover. */
  standing: Record<string, Answer>;
  /** The newest distinct calls that were refused. */
  refusals: Refusal[];
  /** The newest question that was waited for got no answer. */
  isAway: boolean;
}

export const NO_APPROVALS: ApprovalsState = { questions: [], standing: {}, refusals: [], isAway: false };

const MAX_KEPT = 20;

/** The question that the run is waiting on. */
export function awaited({ questions }: ApprovalsState): Question | undefined {
  return questions.find(({ status }) => status === "waiting");
}

export function unanswered({ questions }: ApprovalsState): Question[] {
  return questions.filter(({ status }) => status === "waiting" || status === "open");
}

/** The refusals, with no remedy that would answer a run which is done, since it takes no more answers. */
export function refusalsOf({ refusals }: ApprovalsState, isDone: boolean): Refusal[] {
  return refusals.map(({ question, ...refusal }) =>
    isDone && question ? { ...refusal, remedy: undefined } : refusal,
  );
}

export function foldApprovals(state: ApprovalsState, event: RunEvent): Partial<ApprovalsState> | undefined {
  const except = (id: string): Question[] => state.questions.filter((question) => question.id !== id);

  switch (event.type) {
    case "approval.requested": {
      const { id, subject, detail, covers, until, frees, about, diff } = event;
      const asked: Question = { id, subject, detail, covers, until, frees, about, diff, status: "waiting" };
      const isPartOfIt = (other: Question): boolean =>
        other.frees?.every((path) => frees?.includes(path)) === true;
      return { questions: [...except(id).filter((other) => !isPartOfIt(other)), asked].slice(-MAX_KEPT) };
    }
    case "approval.answered": {
      const { id, answer, scope } = event;
      const question = state.questions.find((question) => question.id === id);
      if (!question) return undefined;
      if (scope === "run") {
        // A yes is a yes to every part of a command line. A no may have been about any one of them.
        const keys = answer === "approved" ? question.covers : [id];
        const covered = Object.fromEntries(keys.map((key) => [key, answer]));
        return { isAway: false, questions: except(id), standing: { ...state.standing, ...covered } };
      }
      const kept = question.status === "waiting" ? [] : [{ ...question, status: answer }];
      return { isAway: false, questions: [...except(id), ...kept] };
    }
    case "approval.used":
      return { questions: except(event.id) };
    case "approval.lapsed":
      return { isAway: state.isAway || event.waited, questions: leftOpen(state, event.id) };
    case "run.resumed":
    case "run.ended":
      return { isAway: false, questions: leftOpen(state) };
    case "tool.refused": {
      const { name, summary, reason, remedy, question } = event;
      const same = state.refusals.find((refusal) => refusal.name === name && refusal.summary === summary);
      const refusal = { name, summary, reason, remedy, question, times: (same?.times ?? 0) + 1 };
      return { refusals: [...state.refusals.filter((other) => other !== same), refusal].slice(-MAX_KEPT) };
    }
    default:
      return undefined;
  }
}

function leftOpen({ questions }: ApprovalsState, id?: string): Question[] {
  return questions.map((question) =>
    question.status === "waiting" && question.id === (id ?? question.id)
      ? { ...question, status: "open" }
      : question,
  );
}
