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
  /** What the user has answered since. */
  answer?: Answer;
}

export interface ApprovalsState {
  questions: Question[];
  /** Answers for the whole run, by what they cover. */
  standing: Record<string, Answer>;
  /** The questions that got those answers, oldest first. */
  settled: Question[];
  /** The newest distinct calls that were refused. */
  refusals: Refusal[];
  /** The newest question that was waited for got no answer. */
  isAway: boolean;
}

export const NO_APPROVALS: ApprovalsState = {
  questions: [],
  standing: {},
  settled: [],
  refusals: [],
  isAway: false,
};

const MAX_KEPT = 20;

/** The question that the run is waiting on. */
export function awaited({ questions }: ApprovalsState): Question | undefined {
  return questions.find(({ status }) => status === "waiting");
}

export function unanswered({ questions }: ApprovalsState): Question[] {
  return questions.filter(({ status }) => status === "waiting" || status === "open");
}

/** The answers for the whole run that can be taken back. A yes to changing tests cannot: work is built on it. */
export function withdrawable({ settled }: ApprovalsState): Question[] {
  return settled.filter(({ frees, status }) => !frees || status === "denied");
}

/** The refusals, with no remedy for a question that has its answer, or whose run is done and takes none. */
export function refusalsOf({ refusals }: ApprovalsState, isDone: boolean): Refusal[] {
  return refusals.map(({ question, ...refusal }) =>
    (isDone || refusal.answer) && question ? { ...refusal, remedy: undefined } : refusal,
  );
}

export function foldApprovals(state: ApprovalsState, event: RunEvent): Partial<ApprovalsState> | undefined {
  const except = (id: string): Question[] => state.questions.filter((question) => question.id !== id);
  const answering = (id: string, answer: Answer | undefined): Refusal[] =>
    state.refusals.map((refusal) => (refusal.question === id ? { ...refusal, answer } : refusal));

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
      const answered = { ...question, status: answer };
      const kept = scope === "run" || question.status === "waiting" ? [] : [answered];
      return {
        isAway: false,
        questions: [...except(id), ...kept],
        refusals: answering(id, answer),
        ...(scope === "run" && standingOn([...state.settled, answered])),
      };
    }
    case "approval.withdrawn": {
      const { id } = event;
      // What was denied is still wanted, so the question is open again.
      const reopened = state.settled
        .filter((question) => question.id === id && question.status === "denied")
        .map((question): Question => ({ ...question, status: "open" }));
      return {
        ...standingOn(state.settled.filter((question) => question.id !== id)),
        ...(reopened.length > 0 && {
          questions: [...except(id), ...reopened].slice(-MAX_KEPT),
          refusals: answering(id, undefined),
        }),
      };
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

/** A yes is a yes to every part of a command line. A no may have been about any one of them. */
function standingOn(settled: Question[]): Pick<ApprovalsState, "settled" | "standing"> {
  const entries = settled.flatMap(({ id, covers, status }): [string, Answer][] =>
    status === "approved" ? covers.map((key) => [key, status]) : [[id, "denied"]],
  );
  return { settled, standing: Object.fromEntries(entries) };
}

function leftOpen({ questions }: ApprovalsState, id?: string): Question[] {
  return questions.map((question) =>
    question.status === "waiting" && question.id === (id ?? question.id)
      ? { ...question, status: "open" }
      : question,
  );
}
