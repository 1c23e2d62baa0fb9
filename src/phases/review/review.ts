import { notices } from "../../agent/notices.ts";
import type { Reviewer } from "../../agent/reviewer.ts";
import { tell } from "../../agent/tell.ts";
import { paragraphs } from "../../agent/template.ts";
import { actorsOf, runToEnd } from "../../machine/phase.ts";
import { type ReviewStop, reviewMachine } from "../../machine/review.ts";
import {
  awaitsBudgetForReview,
  canPayForReview,
  failingFindings,
  isReviewOn,
  nextAgenda,
  reviewMustStop,
  stepsLeft,
} from "../../machine/review-rules.ts";
import { excerpt } from "../../process/excerpt.ts";
import { REVIEW_THREAD, type ReviewEnd } from "../../schema/events/review.ts";
import { liveFindings, type OpenReview } from "../../schema/fold/review.ts";
import type { Recorder } from "../../schema/fold/state.ts";
import { threadOf } from "../../schema/fold/threads.ts";
import type { Remark } from "../../tools/pipeline.ts";
import { proposeChecks } from "../../tools/propose-checks.ts";
import { allowTestChanges, listRequirements, withdrawFinding } from "../../tools/review-tools.ts";
import type { Tool } from "../../tools/tool.ts";
import { plural } from "../../util/format.ts";
import { commitMessage } from "../../workspace/tracking/commit-message.ts";
import { commitRound } from "../../workspace/tracking/commits.ts";
import type { GoalRun } from "../context.ts";
import { allowChanges } from "../test-changes/ruling.ts";
import { briefFor } from "./brief.ts";
import { inReviewCopy, type ReviewCopy } from "./copy.ts";
import { addFindings, withdraw, withdrawByReview } from "./findings.ts";
import { recordRequirements } from "./requirements.ts";

const NOTE_BYTES = 2000;
const NO_CONCERNS = /^\W*no concerns\W*$/i;
/** From this many steps before its limit, the reviewer is told to finish. */
const WARNING_STEPS = 3;

/** What a reviewer is given, whichever model or agent it is. */
export interface ReviewSite extends Pick<ReviewCopy, "workspace" | "commandOptions"> {
  tools: Tool[];
  remarks: Remark[];
  job: string;
}

export type CreateReviewer = (run: GoalRun, site: ReviewSite) => Promise<Reviewer>;

/** Holds the review that is due, or the rest of one that was interrupted. It does nothing if there is neither. */
export async function review(run: GoalRun, createReviewer: CreateReviewer): Promise<void> {
  const { journal } = run;
  if (!isReviewOn(journal.state)) return dropFindings(run);
  const agenda = nextAgenda(journal.state);
  if (!canPayForReview(journal.state) || !(agenda || journal.state.review)) return;

  journal.record({ type: "phase.started", phase: "review" });
  const { model: workers, rulingRequest } = journal.state;
  const tree = rulingRequest?.verdict.tree ?? journal.state.tree;
  if (agenda && tree && !journal.state.review) journal.record({ type: "review.started", tree, ...agenda });
  const open = journal.state.review;
  if (!open) throw new Error("A review was asked for before the first snapshot.");

  try {
    const end = await inReviewCopy(run, open.tree, (copy) => converse(run, open, copy, createReviewer));
    if (end !== "budget") finish(journal, end);
  } finally {
    if (workers && journal.state.model?.name !== workers.name)
      journal.record({ type: "model.chosen", ...workers });
  }
}

/** A round that passes is committed once it is proven. If the run ends with the review in the way, it never would be. */
export async function commitUnproven(run: GoalRun): Promise<void> {
  const { state } = run.journal;
  const isHeldUp = awaitsBudgetForReview(state) || failingFindings(state).length > 0;
  if (state.latest && isHeldUp) await commitRound(run, { tree: state.latest.tree, ...commitMessage(state) });
}

async function converse(
  run: GoalRun,
  open: OpenReview,
  copy: ReviewCopy,
  createReviewer: CreateReviewer,
): Promise<ReviewStop> {
  const { journal } = run;
  const { job, diff } = await briefFor(run, open, copy.isHidden);
  const { messages } = threadOf(journal.state, REVIEW_THREAD);
  const say = (text: string): void =>
    journal.record({ type: "message.added", thread: REVIEW_THREAD, from: "untildone", text });
  if (messages.length === 0) say(paragraphs(diff, job));
  else if (messages.at(-1)?.role === "tool") say(notices.newCopy());

  const { workspace, commandOptions } = copy;
  const tools = [
    proposeChecks((proposal) => addFindings(run, proposal, workspace), "review"),
    allowTestChanges((allowance) => allowChanges(journal, allowance, workspace)),
    withdrawFinding((withdrawal) => withdrawByReview(run, withdrawal)),
    listRequirements((listing) => recordRequirements(run, listing)),
  ];
  const reviewer = await createReviewer(run, { workspace, commandOptions, tools, remarks: [countdown], job });
  const turn = { signal: run.working, mustStop: () => reviewMustStop(journal.state) };
  const actors = actorsOf({
    inspect: () => reviewer.inspect(turn),
    compact: () => reviewer.compact(turn).then(() => "compacted"),
  });
  return runToEnd<ReviewStop>(reviewMachine.provide({ actors }));
}

const countdown: Remark = (_tool, _input, _result, { recorder }) => {
  const left = stepsLeft(recorder.state);
  return left > 0 && left <= WARNING_STEPS
    ? `[${plural(left, "step")} left. Record what you have, and finish.]`
    : undefined;
};

/** The worker is told first, so that a kill cannot lose what it was to hear. */
function finish(recorder: Recorder, end: ReviewEnd): void {
  const { state } = recorder;
  if (!state.review) return;
  const { seeks_findings, rules_on, disputed, found } = state.review;
  const last = threadOf(state, REVIEW_THREAD).messages.findLast(({ role }) => role === "assistant");
  const words = end === "replied" ? excerpt(last?.text.trim() ?? "", NOTE_BYTES) : "";
  const note = words === "" || NO_CONCERNS.test(words) ? undefined : words;

  const live = liveFindings(state);
  const upheld = disputed.filter((name) => live.some((finding) => finding.name === name));
  const withdrawn = disputed.filter((name) => !upheld.includes(name));
  const added = live.filter(({ name }) => found.includes(name));
  if (added.length > 0) tell(recorder, notices.findings(added));
  if (withdrawn.length > 0) tell(recorder, notices.withdrawn(withdrawn));
  if (upheld.length > 0) tell(recorder, notices.upheld(upheld, note));
  recorder.record({ type: "review.finished", seeks_findings, rules_on, disputed, end, found, upheld, note });
}

/** A user who resumes with the review off overrules the findings that still fail. */
async function dropFindings(run: GoalRun): Promise<void> {
  const failing = failingFindings(run.journal.state);
  if (failing.length > 0) tell(run.journal, notices.withdrawn(failing.map(({ name }) => name)));
  for (const finding of failing)
    await withdraw(run, finding, { by: "user", reason: "The review was turned off." });
}
