// With several attempts, each has a state of its own inside the run's, folded by the same rules.

import { type AttemptOutcome, WorkerSettings } from "../events/attempts.ts";
import type { EventOf, RunEvent } from "../events/event.ts";
import type { Spent } from "../events/lifecycle.ts";
import type { Verdict } from "../events/verification.ts";
import type { Settings } from "../settings/schema.ts";
import { NO_AGENT } from "./agent.ts";
import { foldApprovals, NO_APPROVALS } from "./approvals.ts";
import { NO_LIFECYCLE } from "./lifecycle.ts";
import { foldParts, type PartsState } from "./parts.ts";
import { NO_PURSUIT } from "./pursuit.ts";
import { NO_SNAPSHOTS } from "./snapshots.ts";
import { foldSpend, NO_SPEND } from "./spend.ts";
import { NO_STEERING } from "./steering.ts";
import { NO_THREADS } from "./threads.ts";
import { joinRenewals } from "./verification.ts";

/** How one attempt stands. It stays when the attempts are over. */
export interface Attempt {
  number: number;
  /** The name of its model or agent. */
  name: string;
  worker: WorkerSettings | undefined;
  latest: Verdict | null;
  spent: Spent;
  end: { outcome: AttemptOutcome; reason: string } | null;
}

/** A finding against one attempt's work, for the others to take up. */
export type SharedFinding = Pick<EventOf<"findings.added">, "checks" | "files" | "reason" | "reference"> & {
  by: number;
};

export interface AttemptsState {
  /** Set in an attempt's own state. The user started the run in `origin`, and the copy is of `source`. */
  attempt: { number: number; origin: string; source: string } | null;
  attempts: Attempt[];
  /** While they work: the snapshot and the reference that they began from, and their states, in order. */
  race: { tree: string; reference: string | null; states: State[] } | null;
  /** Afterwards: the one whose work the run went on with. */
  keptAttempt: number | null;
  sharedFindings: SharedFinding[];
}

type State = PartsState & AttemptsState;

export const NO_ATTEMPTS: AttemptsState = {
  attempt: null,
  attempts: [],
  race: null,
  keptAttempt: null,
  sharedFindings: [],
};

/** What the user does to the run reaches every attempt. */
const FOR_ALL: readonly RunEvent["type"][] = [
  "run.resumed",
  "terms.changed",
  "message.added",
  "goal.edited",
  "goal.extended",
  "compaction.requested",
  "approval.answered",
];

/** What stays the run's when it goes on with one attempt's work. */
const RUNS_OWN = {
  ...NO_LIFECYCLE,
  ...NO_SPEND,
  ...NO_APPROVALS,
  ...NO_SNAPSHOTS,
  ...NO_STEERING,
  ...NO_ATTEMPTS,
};

export function foldAttempts(state: State, event: RunEvent): State {
  if (event.attempt !== undefined) return afterOnesEvent(state, event.attempt, event);
  const run = foldParts(state, event);
  if (event.type === "attempts.started") return started(run, event);
  if (event.type === "attempts.finished") return finished(run, event);
  if (!run.race || !FOR_ALL.includes(event.type)) return run;

  const states = run.race.states.map((own, at) => {
    // An answer is for every attempt, whichever of them asked.
    const next = foldParts({ ...own, ...pick(state, NO_APPROVALS) }, withOwnChecks(own, event));
    return { ...next, settings: settingsOf(run.attempts[at]?.worker, next.settings) };
  });
  // Whoever resumes may have fixed what made one fail.
  const isRetried = ({ end }: Attempt): boolean => event.type === "run.resumed" && end?.outcome === "failed";
  const attempts = run.attempts.map((attempt) => (isRetried(attempt) ? { ...attempt, end: null } : attempt));
  return { ...run, attempts, race: { ...run.race, states } };
}

/**
 * The state as one attempt sees it, or the run's own if there is no such attempt at work. Its budget is what the
 * others have left, so the rules for one attempt hold the limits for all.
 */
export function stateOfAttempt(run: State, number: number | undefined): State {
  const own = number === undefined ? undefined : run.race?.states[number - 1];
  if (!own || number === undefined) return run;
  const left = (limit: "cost" | "tokens" | "steps" | "rounds"): number | undefined => {
    const total = run.budget[limit];
    return total === undefined ? undefined : total - ((run.spent[limit] ?? 0) - (own.spent[limit] ?? 0));
  };
  return {
    ...own,
    ...pick(run, NO_APPROVALS),
    attempt: { number, origin: run.worktree?.origin ?? run.workspace, source: run.workspace },
    seq: run.seq,
    time: run.time,
    inFlight: run.inFlight,
    attempts: run.attempts,
    sharedFindings: run.sharedFindings,
    spent: { ...own.spent, seconds: run.spent.seconds },
    budget: {
      ...run.budget,
      cost: left("cost"),
      tokens: left("tokens"),
      steps: left("steps"),
      rounds: left("rounds"),
    },
  };
}

/** The run's settings with this worker in place of its own. */
export function settingsOf(worker: WorkerSettings | undefined, settings: Settings): Settings {
  if (!worker) return settings;
  const others = Object.entries(settings).filter(([key]) => !(key in WorkerSettings.shape));
  return { ...Object.fromEntries(others), ...worker };
}

/** A resume states the goal anew, and the run's goal lacks the findings against this attempt. */
function withOwnChecks({ goal }: State, event: RunEvent): RunEvent {
  if (event.type !== "run.resumed" || !event.goal || !goal) return event;
  const checks = [
    ...event.goal.checks.filter(({ by }) => by !== "model"),
    ...goal.checks.filter(({ by }) => by === "model"),
  ];
  return { ...event, goal: { ...event.goal, checks } };
}

function started(run: State, { tree, attempts: given }: EventOf<"attempts.started">): State {
  const states = given.map(
    ({ worker, brief }): State => ({
      ...run,
      ...NO_SNAPSHOTS,
      ...NO_SPEND,
      ...NO_THREADS,
      ...NO_PURSUIT,
      ...NO_AGENT,
      settings: settingsOf(worker, run.settings),
      startTree: run.startTree,
      tree,
      // What has changed since the checks last ran is no attempt's to take back.
      latest: run.latest && { ...run.latest, tree },
      touched: run.touched || run.latest?.tree !== tree,
      said: run.said,
      notices: [...run.notices, brief],
    }),
  );
  const attempts = states.map(({ settings, latest, spent }, at) => {
    const name = settings.agent ?? settings.model ?? "";
    return { number: at + 1, name, worker: given[at]?.worker, latest, spent, end: null };
  });
  return { ...run, renewal: null, attempts, race: { tree, reference: run.reference, states } };
}

function afterOnesEvent(run: State, number: number, event: RunEvent): State {
  const stamped = { ...run, seq: event.seq, time: event.time };
  const before = run.race?.states[number - 1];
  if (!run.race || !before) return stamped;
  const own = { ...foldParts(before, event), ...(event.type === "attempt.copied" && inNewCopy(event)) };
  const end = event.type === "attempt.ended" && { end: { outcome: event.outcome, reason: event.reason } };
  return {
    ...stamped,
    ...foldApprovals(run, event),
    ...foldSpend(run, asRunsSpend(run, number, event)),
    sharedFindings: sharedAfter(run.sharedFindings, number, event),
    attempts: run.attempts.map((attempt) =>
      attempt.number === number ? { ...attempt, latest: own.latest, spent: own.spent, ...end } : attempt,
    ),
    race: { ...run.race, states: run.race.states.with(number - 1, own) },
  };
}

/** Another agent keeps its sessions by folder, so it begins a new one. */
function inNewCopy({ workspace, start }: EventOf<"attempt.copied">): Partial<State> {
  return { workspace, survey: start, head: null, branch: null, session: null };
}

/** Attempts name their threads alike, and each counts its rounds from one. */
function asRunsSpend({ spent }: State, number: number, event: RunEvent): RunEvent {
  if (event.type === "round.started") return { ...event, round: spent.rounds + 1 };
  return "thread" in event ? { ...event, thread: `${number}/${event.thread}` } : event;
}

function sharedAfter(shared: SharedFinding[], by: number, event: RunEvent): SharedFinding[] {
  if (event.type === "findings.added" && event.from_attempt === undefined) {
    const { checks, files, reason, reference } = event;
    return [...shared, { checks, files, reason, reference, by }];
  }
  if (event.type !== "finding.withdrawn") return shared;
  return shared.map((finding) =>
    finding.by === by
      ? { ...finding, checks: finding.checks.filter(({ name }) => name !== event.name) }
      : finding,
  );
}

function finished(run: State, { kept, reference }: EventOf<"attempts.finished">): State {
  const own = run.race?.states[kept - 1];
  if (!own) return run;
  const isProven = run.attempts[kept - 1]?.end?.outcome === "proven";
  return {
    ...own,
    ...pick(run, RUNS_OWN),
    race: null,
    keptAttempt: kept,
    settings: own.settings,
    survey: run.survey,
    reference,
    session: null,
    // The attempt knows nothing of the tests that the user has changed or removed meanwhile.
    renewal: run.renewal ? joinRenewals(own.renewal, run.renewal) : own.renewal,
    usersFiles: run.usersFiles,
    // Its proof was of its own copy. The workspace is verified and proven in its turn.
    proof: null,
    touched: true,
    stage: isProven ? "verifying" : own.stage,
  };
}

function pick<Part extends Partial<State>>(state: State, keys: Part): Part {
  return Object.fromEntries(Object.keys(keys).map((key) => [key, state[key as keyof State]])) as Part;
}
