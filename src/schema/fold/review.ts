import * as z from "zod";
import { MAIN_THREAD } from "../events/conversation.ts";
import type { EventOf, RunEvent } from "../events/event.ts";
import { type Agenda, REVIEW_THREAD, type Requirement, type ReviewEnd } from "../events/review.ts";

/** A failing check that a review wrote. */
export const Finding = z.object({
  /** That of its check. */
  name: z.string(),
  run: z.string(),
  files: z.array(z.string()),
  reason: z.string().optional(),
  status: z.enum(["open", "disputed", "upheld", "withdrawn"]),
  /** The worker's objection, if it has made one. */
  dispute: z.string().optional(),
  withdrawal: z.object({ by: z.enum(["review", "user"]), reason: z.string() }).optional(),
});
export type Finding = z.infer<typeof Finding>;

export interface OpenReview extends Agenda {
  tree: string;
  /** The event that started it. */
  seq: number;
  steps: number;
  /** The names of the findings that it has added. */
  found: string[];
}

/** What the reviews of the objective, as it now stands, have come to. */
export interface Reviews {
  /** How many have looked for findings. */
  count: number;
  /** The newest of those if it found nothing, until a round changes the files. */
  clean: { tree: string; end: ReviewEnd } | null;
  /** The goal was met before there were reviews, and no round has been worked since. */
  isWaived?: true;
  requirements: Requirement[];
  notes: string[];
}

export interface ReviewState {
  /** The review that has begun and not finished, which a resume goes back into. */
  review: OpenReview | null;
  reviews: Reviews;
  findings: Finding[];
  /** The user has said something, during a review or as a follow-up, that the worker has yet to act on. */
  hasNews: boolean;
}

const NO_REVIEWS: Reviews = { count: 0, clean: null, requirements: [], notes: [] };

export const NO_REVIEW: ReviewState = { review: null, reviews: NO_REVIEWS, findings: [], hasNews: false };

export function foldReview(state: ReviewState, event: RunEvent): Partial<ReviewState> | undefined {
  const { review, reviews, findings } = state;
  const moving = (from: Finding["status"], change: Partial<Finding>): Finding[] =>
    findings.map((finding) => (finding.status === from ? { ...finding, ...change } : finding));

  switch (event.type) {
    case "review.started": {
      const { tree, seq, seeks_findings, rules_on, disputed } = event;
      return { review: { tree, seq, seeks_findings, rules_on, disputed, steps: 0, found: [] } };
    }
    case "reply.received":
      return review && event.thread === REVIEW_THREAD
        ? { review: { ...review, steps: review.steps + 1 } }
        : undefined;
    case "findings.added":
      return afterFindings(state, event);
    case "finding.withdrawn": {
      const { name, by, reason } = event;
      return {
        review: review && { ...review, found: review.found.filter((found) => found !== name) },
        findings: findings.map((finding) =>
          finding.name === name && finding.status !== "withdrawn"
            ? { ...finding, status: "withdrawn", withdrawal: { by, reason } }
            : finding,
        ),
      };
    }
    case "requirements.listed":
      return { reviews: { ...reviews, requirements: event.requirements } };
    case "review.finished":
      return afterReview(state, event);
    case "blocker.reported":
      return { findings: moving("open", { status: "disputed", dispute: event.reason }) };
    case "round.started":
      return {
        findings: moving("disputed", { status: "open", dispute: undefined }),
        reviews: { ...reviews, isWaived: undefined },
        hasNews: false,
      };
    case "verify.finished":
      return event.tree === reviews.clean?.tree ? undefined : { reviews: { ...reviews, clean: null } };
    case "message.added":
      if (event.from !== "user" || event.thread !== MAIN_THREAD) return undefined;
      // The user may have taken a side, so a review hears the next dispute again.
      return { findings: moving("upheld", { status: "open" }), hasNews: state.hasNews || review !== null };
    case "run.resumed":
    case "terms.changed":
      return event.settings.review === false ? { review: null } : undefined;
    case "ruling.requested":
    case "protection.enforced":
      // A review that was cut short has seen other contents of those files.
      return event.type === "ruling.requested" || review?.rules_on.length ? { review: null } : undefined;
    case "proof.finished":
      // The budget cut it short, and the goal was proven without it.
      return event.passed
        ? { review: null, reviews: { ...reviews, isWaived: reviews.isWaived || event.predates_review } }
        : undefined;
    case "goal.extended":
      return { review: null, reviews: afterFollowUp(reviews, event.text), hasNews: true };
    case "goal.edited":
      return NO_REVIEW;
    default:
      return undefined;
  }
}

/** The findings that are still among the goal's checks. */
export function liveFindings({ findings }: ReviewState): Finding[] {
  return findings.filter(({ status }) => status !== "withdrawn");
}

/** The reviews begin again. A table so far gets a row for the follow-up, until a reviewer gives a new one. */
function afterFollowUp({ requirements, notes }: Reviews, text: string): Reviews {
  return { ...NO_REVIEWS, notes, requirements: requirements.length > 0 ? [...requirements, { text }] : [] };
}

function afterFindings(
  { review, findings }: ReviewState,
  { checks, again = [], files, reason }: EventOf<"findings.added">,
): Partial<ReviewState> {
  const added = checks.map(
    ({ name, run }): Finding => ({ name, run: run ?? "", files, reason, status: "open" }),
  );
  const earlier = findings.map((one) =>
    again.includes(one.name) ? { ...one, reason: reason ?? one.reason } : one,
  );
  // Proposing a disputed finding again upholds it, and finds nothing new.
  const found = [
    ...again.filter((name) => !review?.disputed.includes(name)),
    ...added.map(({ name }) => name),
  ];
  return {
    review: review && { ...review, found: [...new Set([...review.found, ...found])] },
    findings: [...earlier, ...added],
  };
}

function afterReview(
  { review, reviews, findings }: ReviewState,
  { seeks_findings, end, found, upheld, note }: EventOf<"review.finished">,
): Partial<ReviewState> {
  // Such a note mostly describes the findings, and would mislead once they are fixed.
  const aboutFindings = found.length > 0 ? `Of the work as review ${reviews.count + 1} found it: ` : "";
  const judged = {
    ...reviews,
    count: reviews.count + 1,
    clean: review && found.length === 0 ? { tree: review.tree, end } : null,
    notes: note
      ? [...reviews.notes.filter((old) => !old.endsWith(note)), aboutFindings + note]
      : reviews.notes,
  };
  return {
    review: null,
    reviews: seeks_findings ? judged : reviews,
    findings: findings.map((finding) =>
      finding.status !== "withdrawn" && upheld.includes(finding.name)
        ? { ...finding, status: "upheld" }
        : finding,
    ),
  };
}
