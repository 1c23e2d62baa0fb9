import { type Judgement, type Remedy, wasCutShort } from "../schema/events/pursuit.ts";
import type { CheckResult, Verdict } from "../schema/events/verification.ts";
import { isOutside } from "../schema/fold/agent.ts";
import { outputMark, stepsDoneIn } from "../schema/fold/progress.ts";
import type { RunState } from "../schema/fold/state.ts";
import { compareResults, isMeasured } from "./score.ts";
import { STEPS_IN } from "./turn.ts";

/** A refactor may dip for this many rounds. With one more, we go back to the best. */
const WORSE_ROUNDS_ALLOWED = 2;

/** What a round adds to `stall` when it does not improve the score. */
const STALL = {
  /** It changed nothing, or went round in circles. */
  idle: 1,
  /** It fell below the best, or only read until its steps or context ran out. */
  unfruitful: 1 / 4,
  /** It made a new tree, of which the checks say what they said before. */
  busy: { measured: 1 / 4, unmeasured: 1 / 16 },
  /** It also changed what they say, or finished a step of the plan. */
  moving: { measured: 1 / 16, unmeasured: 0 },
};

/** Whether a round got further, and what to do if not. `changed` is whether the model changed any file. */
export function judgeRound(state: RunState, verdict: Verdict, changed: boolean): Judgement {
  const { progress, turnEnd } = state;
  const trend = trendOf(state, verdict);
  const strict = isHeldToMetric(state);
  // Until it has first climbed, a run that is below its start has no best worth going back to.
  const isNoWorse = strict
    ? trend === "better"
    : trend === "better" || trend === "same" || !progress.best?.earned;
  const kept = isNoWorse && !verdict.partial;

  // A round that a full context cut short counts for the share of its steps that it had.
  const weight = turnEnd === "crowded" ? Math.min(1, state.turnSteps / STEPS_IN.acting) : 1;
  const worse = isNoWorse || trend === "climbing" ? 0 : progress.worse + weight;
  const isHeadway = trend === "better" && !(changed && progress.seen.includes(verdict.tree));
  const stall = isHeadway ? 0 : progress.stall + weight * stallOf(state, verdict, trend, changed);

  const remedy =
    Math.floor(stall) > Math.floor(progress.stall)
      ? (remedies(state)[Math.floor(stall) - 1] ?? "give-up")
      : undefined;
  const isFinishedTry = changed && !wasCutShort(turnEnd);
  const goesBack = strict
    ? !kept && isFinishedTry
    : worse >= WORSE_ROUNDS_ALLOWED + 1 && !onlyTiesStart(state);
  const isDrastic = remedy !== undefined && remedy !== "nudge" && remedy !== "replan";
  return { trend, kept, worse, stall, remedy: goesBack && !isDrastic ? "roll-back" : (remedy ?? null) };
}

/**
 * Whether only a better number keeps a round: so it is for a goal with a metric, once its other checks pass.
 * Only then is the starting tree a best to go back to.
 */
export function isHeldToMetric({ progress: { best, origin } }: RunState): boolean {
  const failing = ((best?.verdict ?? origin)?.results ?? []).filter(
    ({ passed, hidden }) => !passed && !hidden,
  );
  return failing.length > 0 && failing.every(({ metric }) => metric !== undefined);
}

/** Going back to such a best is as good as going back to the start, and would undo a migration just the same. */
function onlyTiesStart({ progress: { best, origin } }: RunState): boolean {
  return best !== null && origin !== null && compareResults(best.verdict.results, origin.results) === 0;
}

function remedies(state: RunState): Remedy[] {
  const { settings, progress } = state;
  const hasStronger = settings.escalate_model !== undefined && !isOutside(state);
  const canEscalate = hasStronger && (!progress.escalated || progress.stall >= 4);
  // The stronger model gets two remedies of its own before we give up.
  return ["nudge", "replan", "restart", ...(canEscalate ? (["escalate", "nudge"] as const) : [])];
}

function trendOf(
  { progress: { best, origin, peak } }: RunState,
  { tree, results }: Verdict,
): Judgement["trend"] {
  const before = best?.verdict ?? origin;
  // On the same files, a noisy metric has not moved.
  const isRepeat = tree === (best ?? origin)?.tree;
  const compared = (some: CheckResult[]): CheckResult[] => (isRepeat ? some.map(withoutNoise) : some);
  const order = compareResults(compared(results), compared(before?.results ?? results));
  if (order > 0) return "better";
  if (order === 0 || tree === best?.tree) return "same";
  return peak && compareResults(results, peak) > 0 ? "climbing" : "worse";
}

function withoutNoise(result: CheckResult): CheckResult {
  return result.metric?.noisy ? { ...result, metric: { ...result.metric, gap: 0 } } : result;
}

function stallOf(
  state: RunState,
  { tree, results }: Verdict,
  trend: Judgement["trend"],
  changed: boolean,
): number {
  const { progress, turnEnd } = state;
  // A question is no dead end, and its answer should not come with a rebuke.
  if (turnEnd === "blocked") return 0;
  if (turnEnd === "looping") return STALL.idle;
  const finishedAStep = stepsDoneIn(state) > progress.stepsDone;
  const saysMore = !progress.seen.includes(outputMark(results));
  if (!changed || progress.seen.includes(tree)) {
    const hasNews = saysMore && !results.some(({ metric }) => metric?.noisy);
    return wasCutShort(turnEnd) || finishedAStep || hasNews ? STALL.unfruitful : STALL.idle;
  }
  if (trend === "climbing") return 0;
  if (trend === "worse" && progress.best?.earned) return STALL.unfruitful;
  const measure =
    results.some((result) => !result.passed && isMeasured(result)) ||
    results.every(({ passed, hidden }) => passed || hidden);
  return STALL[finishedAStep || saysMore ? "moving" : "busy"][measure ? "measured" : "unmeasured"];
}
