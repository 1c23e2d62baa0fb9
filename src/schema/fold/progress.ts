import type { EventOf, RunEvent } from "../events/event.ts";
import { digestOf, fingerprint } from "../events/fingerprint.ts";
import type { Judgement, Remedy } from "../events/pursuit.ts";
import { type CheckResult, type Verdict, verdictOf } from "../events/verification.ts";
import type { LifecycleState } from "./lifecycle.ts";
import type { PursuitState } from "./pursuit.ts";
import type { SpendState } from "./spend.ts";
import type { TestChangesState } from "./test-changes.ts";

export interface Best {
  tree: string;
  round: number;
  /** The event at which it became the best. */
  seq: number;
  verdict: Verdict;
  /** False while the run has only gone down from its start, as a migration first does. */
  earned: boolean;
}

export interface Progress {
  /** What the checks said when the work on this goal, or item, began. */
  origin: Verdict | null;
  /** Whether the origin is where the run's own work had led when its checks changed, and so worth going back to. */
  originIsEarned: boolean;
  best: Best | null;
  /** The highest results since the run fell below its best. */
  peak: CheckResult[] | null;
  worse: number;
  /** Rounds in a row after which only the failing tests were run. */
  partial: number;
  stall: number;
  /** What the newest judgement calls for, until that is done. */
  remedy: Remedy | null;
  escalated: boolean;
  /** The round to which the files were put back, until the next round is judged. */
  wentBackTo: number | null;
  /** The newest trees and outputs, by which to know a new one. */
  seen: string[];
  /** The most plan steps that have been done at once. */
  stepsDone: number;
  /** What has been tried in vain. */
  deadEnds: string[];
  /** Protected files that the model has tried to change since it last got further, and in how many rounds. */
  refusedChanges: { paths: string[]; rounds: number[] };
}

export interface ProgressState {
  progress: Progress;
  /** The newest rounds, a line each. */
  rounds: { round: number; summary: string }[];
}

type Read = LifecycleState & ProgressState & PursuitState & SpendState & TestChangesState;

const FRESH: Progress = {
  origin: null,
  originIsEarned: false,
  best: null,
  peak: null,
  worse: 0,
  partial: 0,
  stall: 0,
  remedy: null,
  escalated: false,
  wentBackTo: null,
  seen: [],
  stepsDone: 0,
  deadEnds: [],
  refusedChanges: { paths: [], rounds: [] },
};
export const NO_PROGRESS: ProgressState = { progress: FRESH, rounds: [] };

const KEPT = { rounds: 100, seen: 40, deadEnds: 6, paths: 20 };

export function foldProgress(state: Read, event: RunEvent): Partial<ProgressState> | undefined {
  const { progress } = state;
  const change = (changed: Partial<Progress>): Partial<ProgressState> => ({
    progress: { ...progress, ...changed },
  });
  const refused = (paths: string[]): Partial<ProgressState> =>
    change({
      refusedChanges: {
        paths: [...new Set([...progress.refusedChanges.paths, ...paths])].slice(0, KEPT.paths),
        rounds: [...new Set([...progress.refusedChanges.rounds, state.spent.rounds])].slice(-KEPT.paths),
      },
    });

  switch (event.type) {
    case "run.resumed": {
      const hadGivenUp = event.after === "stalled" || event.after === "blocked";
      return hadGivenUp
        ? change({ stall: 0, worse: 0, remedy: null, refusedChanges: FRESH.refusedChanges })
        : undefined;
    }
    case "baseline.finished":
      return change(afterBaseline(state, event));
    case "changes.adopted":
      // Scores from before the tests changed say nothing of scores after.
      return event.protected.length > 0 ? change(restarted(progress)) : undefined;
    case "checks.drafted":
    case "findings.added":
    case "finding.withdrawn":
      return change(restarted(progress));
    case "goal.extended":
      // Work that was proven is worth going back to, unlike the starting files.
      return state.after === "done" ? { progress: { ...FRESH, originIsEarned: true } } : undefined;
    case "changes.kept":
      // With fewer tests to pass, every later round would seem worse than the best.
      return goneIn(event) > goneIn(state.keptChanges) ? change(restarted(progress)) : undefined;
    case "work.withdrawn":
      return change({ best: null, peak: null, worse: 0 });
    case "item.finished":
    case "goal.edited":
      return { progress: FRESH };
    case "protection.refused":
      return refused([event.path]);
    case "protection.enforced":
      return refused(event.breaches.map(({ path }) => path));
    case "verify.finished":
      return {
        ...change(afterRound(state, event)),
        rounds: [...state.rounds, { round: event.round, summary: roundSummary(event) }].slice(-KEPT.rounds),
      };
    case "proof.finished":
      return progress.best?.tree === event.tree && !event.passed
        ? change({ best: { ...progress.best, verdict: { ...progress.best.verdict, passed: false } } })
        : undefined;
    case "rollback.finished":
      return change({
        best: progress.best && { ...progress.best, tree: event.tree, seq: event.seq },
        origin: progress.best ? progress.origin : progress.origin && { ...progress.origin, tree: event.tree },
        wentBackTo: event.to,
        peak: null,
        worse: 0,
        remedy: progress.remedy === "roll-back" ? null : progress.remedy,
      });
    case "context.cleared":
      return change({ remedy: null });
    default:
      return undefined;
  }
}

/** Changes when what the checks say of the failures does. */
export function outputMark(results: readonly CheckResult[]): string {
  return digestOf(results.map(({ digest }) => fingerprint(digest)).join());
}

export function stepsDoneIn({ plan }: PursuitState): number {
  return plan.filter(({ status }) => status === "done").length;
}

function goneIn(kept: TestChangesState["keptChanges"]): number {
  return [...(kept?.changes ?? []), ...(kept ? [kept] : [])].flatMap(({ removed_tests }) => removed_tests)
    .length;
}

function restarted({ stall, escalated, deadEnds, origin, originIsEarned, best, peak }: Progress): Progress {
  const stoodAtBest = origin ? best?.earned === true && !peak : originIsEarned;
  return { ...FRESH, stall, escalated, deadEnds, originIsEarned: stoodAtBest };
}

function afterBaseline(state: Read, event: EventOf<"baseline.finished">): Partial<Progress> {
  const { progress, stage, spent } = state;
  const names = (verdict: Verdict): string => verdict.results.map(({ name }) => name).join("\n");
  const verdict = verdictOf(event);
  const seen = [...progress.seen, event.tree, outputMark(event.results)].slice(-KEPT.seen);
  const now = { tree: event.tree, seq: event.seq, verdict };
  // Within a round the files hold work that has not been judged, and may be a wreck.
  const isJudged = stage !== "acting" && stage !== "verifying";
  if (!progress.origin || names(progress.origin) !== names(verdict)) {
    const fresh = restarted(progress);
    const originIsEarned = fresh.originIsEarned && isJudged;
    const best = originIsEarned ? { ...now, round: spent.rounds, earned: true } : null;
    return { ...fresh, origin: verdict, originIsEarned, best, seen };
  }
  // The run stood at its best when it stopped, so that is the best as it is now, with what the user made of it.
  const { best, peak } = progress;
  return { seen, best: best && !peak && isJudged ? { ...best, ...now } : best };
}

function afterRound(state: Read, event: EventOf<"verify.finished">): Partial<Progress> {
  const { progress } = state;
  const { trend, kept, remedy, worse, stall } = event.judgement;
  const { tree, round, seq, results } = event;
  const earned = trend !== "worse" && (trend === "better" || (progress.best?.earned ?? true));
  // The starting files may do better than they did, as after an install. That gain counts once.
  const isStartImproved = trend === "better" && !event.passed && tree === progress.origin?.tree;
  return {
    origin: progress.origin && !isStartImproved ? progress.origin : verdictOf(event),
    // The starting tree is never the best: we do not go back to it by ourselves.
    best: !kept
      ? progress.best
      : tree === progress.origin?.tree && !progress.originIsEarned
        ? null
        : { tree, round, seq, verdict: verdictOf(event), earned },
    peak: kept || !progress.best ? null : trend === "climbing" ? results : (progress.peak ?? results),
    worse,
    partial: event.partial ? progress.partial + 1 : 0,
    stall,
    remedy,
    wentBackTo: null,
    escalated: progress.escalated || remedy === "escalate",
    seen: [...progress.seen, tree, outputMark(results)].slice(-KEPT.seen),
    stepsDone: Math.max(progress.stepsDone, stepsDoneIn(state)),
    deadEnds: event.dead_end
      ? [...progress.deadEnds, event.dead_end].slice(-KEPT.deadEnds)
      : progress.deadEnds,
    refusedChanges: trend === "better" ? FRESH.refusedChanges : progress.refusedChanges,
  };
}

function roundSummary({ results, judgement }: { results: CheckResult[]; judgement: Judgement }): string {
  const failing = results.filter(({ passed, hidden }) => !passed && !hidden);
  const said = failing.map(({ name, summary }) => `${name}: ${summary}`).join("; ") || "the checks pass";
  return `${said.slice(0, 300)} (${judgement.trend})`;
}
