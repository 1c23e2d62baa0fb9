import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import type { EventOf, RunEvent } from "../../schema/events/event.ts";
import type { Judgement } from "../../schema/events/pursuit.ts";
import type { CheckResult } from "../../schema/events/verification.ts";
import { stateOfAttempt } from "../../schema/fold/attempts.ts";
import { EMPTY_STATE, fold, type RunState } from "../../schema/fold/state.ts";
import { type Series, withReadings } from "./series.ts";
import { NO_SPENDING, type Spending, tallySpending } from "./spending.ts";

export type Trees = [from: string | null, to: string | null];

/** Times are in seconds charged to the run. `trend` is null until the round is judged. */
export interface Round extends Pick<Judgement, "remedy"> {
  round: number;
  item: number | undefined;
  from: number;
  to: number;
  steps: number;
  trend: Judgement["trend"] | null;
  result: string;
  /** The snapshots between which it worked. The second is null until it is judged. */
  trees: Trees;
  /** If it led nowhere: what it changed, and what came of that. */
  attempt?: string;
}

export interface Rollback {
  after: number;
  to: number;
  at: number;
  reason: string;
}

/** Attempts on one protected file: those stopped at the tool, and those undone afterwards. */
export interface ProtectedEdit {
  path: string;
  refused: number;
  put_back: number;
  why?: string;
}

/** The run's state, and the history that the state forgets. It is plain JSON. */
export interface Tally extends Spending {
  run: RunState;
  /** What each check first said, and the ledger that holds its tests then. */
  firsts: { command: string | null; result: CheckResult; ledger: string }[];
  rounds: Round[];
  series: Series[];
  rollbacks: Rollback[];
  protectedEdits: ProtectedEdit[];
  commits: { commit: string; subject: string }[];
  models: string[];
  /** Who worked in which rounds, in order. */
  workers: { name: string; from: number; to: number }[];
  warnings: string[];
  /** The reasons that the model gave for changing checks that it had drafted. */
  revisions: string[];
  /** Of every goal that the run has had, so that they can be kept out of the report. */
  hiddenCommands: string[];
  /** By item: the words with which the model parked it. */
  itemWords: Record<number, string | undefined>;
  refusedCalls: number;
  resumes: number;
  /** How often the user has edited the goal. */
  edits: number;
  lastWords: string;
  /** The user has put other files in place since the checks ran. */
  isRestored: boolean;
  /** Of each attempt, in order. The kept one's becomes the run's own, and goes on there. */
  histories: History[];
}

/** What an attempt has for itself. The rest of a tally is of the whole run. */
const OWN = [
  "firsts",
  "rounds",
  "series",
  "rollbacks",
  "workers",
  "revisions",
  "itemWords",
  "lastWords",
] as const;
export type History = Pick<Tally, (typeof OWN)[number]>;

export const EMPTY_TALLY: Tally = {
  ...NO_SPENDING,
  run: EMPTY_STATE,
  firsts: [],
  rounds: [],
  series: [],
  rollbacks: [],
  protectedEdits: [],
  commits: [],
  models: [],
  workers: [],
  warnings: [],
  revisions: [],
  hiddenCommands: [],
  itemWords: {},
  refusedCalls: 0,
  resumes: 0,
  edits: 0,
  lastWords: "",
  isRestored: false,
  histories: [],
};

/** The pure reducer behind every report. */
export function tally(before: Tally, event: RunEvent): Tally {
  return tallyWith(before, event, fold(before.run, event));
}

/** The same, given the run's state after the event. */
export function tallyWith<Known extends Tally>(before: Known, event: RunEvent, run: RunState): Known {
  const now = { ...before, ...tallySpending(before, before.run, run, event), run };
  const history = event.attempt ? attemptsHistoryAfter(now, event.attempt, event) : historyAfter(now, event);
  return history ? { ...now, ...history } : now;
}

function attemptsHistoryAfter(now: Tally, attempt: number, event: RunEvent): Partial<Tally> | undefined {
  const before = now.histories[attempt - 1];
  const changes = before && historyAfter({ ...now, ...before, run: stateOfAttempt(now.run, attempt) }, event);
  if (!changes) return undefined;
  const histories = now.histories.with(attempt - 1, historyOf({ ...before, ...changes }));
  return { ...changes, ...historyOf(now), histories };
}

function historyOf(known: History): History {
  return Object.fromEntries(OWN.map((key) => [key, known[key]])) as History;
}

function historyAfter(now: Tally, event: RunEvent): Partial<Tally> | undefined {
  const { run, rounds } = now;
  const at = event.elapsed;
  const read = (): Partial<Tally> => ({ series: withReadings(now.series, run), isRestored: false });
  const inRound = (change: (round: Round) => Partial<Round>): Round[] => {
    const last = rounds.at(-1);
    return last?.trend === null ? rounds.with(-1, { ...last, to: at, ...change(last) }) : rounds;
  };

  switch (event.type) {
    case "run.started":
    case "goal.edited":
    case "run.resumed": {
      const hidden = event.goal?.checks.flatMap((check) => (check.hidden && check.run) || []) ?? [];
      return {
        hiddenCommands: including(now.hiddenCommands, ...hidden),
        resumes: now.resumes + Number(event.type === "run.resumed"),
        edits: now.edits + Number(event.type === "goal.edited"),
      };
    }
    case "attempts.started":
      return { histories: event.attempts.map(() => historyOf(now)) };
    case "attempts.finished":
      return now.histories[event.kept - 1];
    case "run.warned": {
      // One warning may come with every request, each time with new numbers.
      const gist = (warning: string): string => warning.replace(/\b\d[\d.]*[kM]?\b/g, "");
      const others = now.warnings.filter((warning) => gist(warning) !== gist(event.message));
      return { warnings: [...others, event.message] };
    }
    case "checks.drafted":
      return event.reason ? { revisions: [...now.revisions, event.reason] } : undefined;
    case "item.finished":
      return { itemWords: { ...now.itemWords, [event.item]: event.model_said } };
    case "model.chosen":
      return { models: including(now.models, event.name) };
    case "baseline.finished":
      return { ...read(), firsts: firstsAfter(now, event) };
    case "round.started": {
      const unjudged = { steps: 0, trend: null, remedy: null, result: "" };
      const round = { round: event.round, item: run.item?.index, from: at, to: at, ...unjudged };
      return { rounds: [...rounds, { ...round, trees: [run.tree, null] }] };
    }
    case "reply.received":
      return {
        rounds: inRound(({ steps }) => ({ steps: steps + 1 })),
        ...(event.thread === MAIN_THREAD && run.stage === "acting" && { workers: workersAfter(now) }),
        ...(event.thread === MAIN_THREAD && event.calls.length === 0 && run.stage !== "planning"
          ? { lastWords: event.text.trim() }
          : {}),
      };
    case "verify.finished": {
      const { trend, remedy } = event.judgement;
      const judged = {
        trend,
        remedy: event.passed ? null : remedy,
        result: resultOf(event),
        attempt: event.dead_end,
      };
      return {
        ...read(),
        rounds: inRound(({ trees: [before] }) => ({ ...judged, trees: [before, event.tree] })),
      };
    }
    case "proof.finished": {
      const last = rounds.at(-1);
      if (event.passed || !last) return read();
      return { ...read(), rounds: rounds.with(-1, { ...last, result: `Not proven. ${resultOf(event)}` }) };
    }
    case "rollback.finished": {
      const rollback = {
        after: run.spent.rounds,
        to: event.to,
        at,
        reason: rounds.at(-1)?.attempt ?? event.reason,
      };
      return { ...read(), rollbacks: [...now.rollbacks, rollback] };
    }
    case "work.withdrawn": {
      const to = rounds.findLast(({ trees }) => trees[1] === run.sound?.verdict.tree)?.round ?? 0;
      const reason = `${rounds.at(-1)?.attempt ?? ""} The work needs changes to tests that you have not allowed.`;
      const rollback = { after: run.spent.rounds, to, at, reason: reason.trim() };
      return { ...read(), rollbacks: [...now.rollbacks, rollback] };
    }
    case "restore.started":
      return event.by === "user" ? { isRestored: event.tree !== run.latest?.tree } : undefined;
    case "protection.refused":
      return { protectedEdits: counting(now.protectedEdits, "refused", event.path) };
    case "protection.enforced":
      return {
        protectedEdits: event.breaches.reduce(
          (all, { path, why }) => counting(all, "put_back", path, why),
          now.protectedEdits,
        ),
      };
    case "tool.refused":
      return { refusedCalls: now.refusedCalls + 1 };
    case "commit.finished":
      return { commits: [...now.commits, { commit: event.commit, subject: event.subject }] };
    default:
      return undefined;
  }
}

/** A check that is drafted or changed later is compared with its own first result. */
function firstsAfter({ firsts, run }: Tally, event: EventOf<"baseline.finished">): Tally["firsts"] {
  return event.results.map((result) => {
    const command = run.goal?.checks.find(({ name }) => name === result.name)?.run ?? null;
    const known = firsts.find((first) => first.result.name === result.name && first.command === command);
    return known ?? { command, result, ledger: event.ledger };
  });
}

function resultOf({ results }: { results: CheckResult[] }): string {
  const failing = results.filter(({ passed, hidden }) => !passed && hidden !== "waiting");
  const said = failing.map(({ name, summary }) => (results.length > 1 ? `${name}: ${summary}` : summary));
  return said.join("; ") || "The checks pass";
}

function counting(
  all: ProtectedEdit[],
  how: "refused" | "put_back",
  path: string,
  why?: string,
): ProtectedEdit[] {
  const index = all.findIndex((known) => known.path === path);
  const known = all[index] ?? { path, refused: 0, put_back: 0 };
  const counted = { ...known, [how]: known[how] + 1, why: why ?? known.why };
  return index < 0 ? [...all, counted] : all.with(index, counted);
}

function including(known: string[], ...more: string[]): string[] {
  return [...new Set([...known, ...more])];
}

function workersAfter({ workers, run }: Tally): Tally["workers"] {
  const [name = "", round, last] = [run.model?.name, run.spent.rounds, workers.at(-1)];
  return last?.name === name
    ? workers.with(-1, { ...last, to: round })
    : [...workers, { name, from: round, to: round }];
}
