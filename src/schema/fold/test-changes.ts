import type { Envelope } from "../events/envelope.ts";
import type { EventOf, RunEvent } from "../events/event.ts";
import { type CheckResult, type Verdict, verdictOf } from "../events/verification.ts";
import { type ApprovalsState, type Question, unanswered } from "./approvals.ts";

/** What a review said of one content of one path. */
export interface Ruling {
  path: string;
  mark: string;
  isAllowed: boolean;
  reason: string;
}

type Body<Type extends RunEvent["type"]> = Omit<EventOf<Type>, "type" | keyof Envelope>;

export interface TestChangesState {
  /** The paths and globs that the user has allowed by answering a question. */
  freed: string[];
  protectionBrief: string;
  rulings: Ruling[];
  /** The round in hand waits for this, or has just got it. */
  rulingRequest: Body<"ruling.requested"> | null;
  /** The protected changes that stay, as of the newest tree whose changes were accounted for. */
  keptChanges: Body<"changes.kept"> | null;
  /** The newest change to each path that was put back. It `waits` for the user's yes until the work gets further without it. */
  putBack: { path: string; saved: string; reason: string; round: number; waits: boolean }[];
  swapped: Body<"tests.swapped">["swap"];
  /** The newest files on which no check did worse than before them. */
  sound: { verdict: Verdict; seq: number } | null;
  withdrawn: Body<"work.withdrawn"> | null;
}

export const NO_TEST_CHANGES: TestChangesState = {
  freed: [],
  protectionBrief: "",
  rulings: [],
  rulingRequest: null,
  keptChanges: null,
  putBack: [],
  swapped: null,
  sound: null,
  withdrawn: null,
};

const RULINGS_A_PATH = 8;

export function foldTestChanges(
  state: TestChangesState & ApprovalsState & { spent: { rounds: number } },
  event: RunEvent,
): Partial<TestChangesState> | undefined {
  const except = (paths: readonly string[]) => state.putBack.filter(({ path }) => !paths.includes(path));

  switch (event.type) {
    case "approval.answered": {
      const frees = state.questions.find(({ id }) => id === event.id)?.frees ?? [];
      return event.answer === "approved" ? { freed: [...new Set([...state.freed, ...frees])] } : undefined;
    }
    case "protection.described":
      return { protectionBrief: event.brief };
    case "ruling.requested": {
      const { verdict, changes, disputed, effects } = event;
      return { rulingRequest: { verdict, changes, disputed, effects } };
    }
    case "changes.allowed":
      return withRulings(state, event.paths, { isAllowed: true, reason: event.reason });
    case "review.finished":
      return withRulings(state, event.rules_on, { isAllowed: false, reason: event.note ?? "" });
    case "changes.kept": {
      const { tree, changes, removed_tests } = event;
      // What has been allowed since is no longer missing.
      const allowed = changes.filter(({ by }) => by === "user").map(({ path }) => path);
      return { keptChanges: { tree, changes, removed_tests }, rulingRequest: null, putBack: except(allowed) };
    }
    case "protection.enforced": {
      const { saved, reason = "", breaches } = event;
      const paths = breaches.map(({ path }) => path);
      const added = paths.map((path) => ({ path, saved, reason, round: state.spent.rounds, waits: true }));
      return { putBack: [...except(paths), ...added] };
    }
    case "tests.swapped":
      return { swapped: event.swap };
    case "work.withdrawn":
      return { withdrawn: { from: event.from, tree: event.tree } };
    case "work.reapplied":
      return { putBack: except(event.paths), withdrawn: null };
    case "round.started":
      return { withdrawn: null };
    case "goal.edited":
    case "goal.extended":
      // A ruling is on what one objective calls for, so a refusal does not bind the next.
      return { rulings: state.rulings.filter(({ isAllowed }) => isAllowed), rulingRequest: null };
    case "baseline.finished":
      return soundAfter(state, event);
    case "verify.finished": {
      const hasMovedOn = event.passed || event.judgement.trend === "better";
      const putBack = state.putBack.map((one) =>
        hasMovedOn && one.round < event.round ? { ...one, waits: false } : one,
      );
      return { ...soundAfter(state, event), putBack, rulingRequest: null };
    }
    default:
      return undefined;
  }
}

export function rulingOn(
  { rulings }: TestChangesState,
  change: Pick<Ruling, "path" | "mark">,
): Ruling | undefined {
  return rulings.find(({ path, mark }) => path === change.path && mark === change.mark);
}

/** The paths that a review has been asked about, and has not yet ruled on. */
export function awaitingRuling(state: TestChangesState): string[] {
  return (state.rulingRequest?.changes ?? [])
    .filter((change) => !rulingOn(state, change))
    .map(({ path }) => path);
}

/** The unanswered question about protected files, unless the work has moved on without them. */
export function openTestQuestion(state: TestChangesState & ApprovalsState): Question | undefined {
  const isMoot = (path: string): boolean => state.putBack.some((one) => one.path === path && !one.waits);
  return unanswered(state).findLast(({ frees }) => frees && !frees.every(isMoot));
}

/** Whether something that worked on the newest sound files does not work now. */
export function isUnsound({ sound }: TestChangesState, { results }: Verdict): boolean {
  const failures = ({ tests }: CheckResult): number => (tests?.failed ?? 0) + (tests?.missing ?? 0);
  return results.some((now) => {
    const before = sound?.verdict.results.find(({ name }) => name === now.name);
    return before && !now.passed && !now.hidden && (before.passed || failures(now) > failures(before));
  });
}

function soundAfter(state: TestChangesState, event: Verdict & { seq: number }): Partial<TestChangesState> {
  return isUnsound(state, event) ? {} : { sound: { verdict: verdictOf(event), seq: event.seq } };
}

function withRulings(
  state: TestChangesState,
  paths: readonly string[],
  ruling: Pick<Ruling, "isAllowed" | "reason">,
): Partial<TestChangesState> {
  const awaited = awaitingRuling(state).filter((path) => paths.includes(path));
  const added = (state.rulingRequest?.changes ?? [])
    .filter(({ path }) => awaited.includes(path))
    .map(({ path, mark }) => ({ path, mark, ...ruling }));
  const counts = new Map<string, number>();
  const isRecent = ({ path }: Ruling): boolean => {
    counts.set(path, (counts.get(path) ?? 0) + 1);
    return (counts.get(path) ?? 0) <= RULINGS_A_PATH;
  };
  return { rulings: [...added, ...state.rulings].filter(isRecent) };
}
