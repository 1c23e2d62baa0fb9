// What the reviews of a run came to, as the ending, the report and the receipt give it.

import * as z from "zod";
import { oneLine } from "../util/format.ts";
import { Requirement } from "./events/review.ts";
import { Finding, liveFindings } from "./fold/review.ts";
import type { RunState } from "./fold/state.ts";
import { resultOf } from "./fold/verification.ts";
import { mayDraft } from "./goal/goal.ts";

export const RequirementRow = Requirement.extend({
  /** `shown` if its check passed when it last ran. */
  status: z.enum(["shown", "failing", "not shown"]),
});
export type RequirementRow = z.infer<typeof RequirementRow>;

/** Of the files that were proven. All but `reviewed` say why no review found them complete. */
export const ReviewStatus = z.enum([
  "reviewed",
  "out of steps",
  "out of reviews",
  "out of budget",
  "off",
  "no work",
]);
export type ReviewStatus = z.infer<typeof ReviewStatus>;

export const ReviewRecord = z.object({
  requirements: z.array(RequirementRow),
  findings: z.array(Finding),
  /** The reviewers' concerns that no command can show, oldest first. */
  notes: z.array(z.string()),
});
export type ReviewRecord = z.infer<typeof ReviewRecord>;

export function reviewRecordOf(state: RunState): ReviewRecord {
  return { requirements: requirementRows(state), findings: state.findings, notes: state.reviews.notes };
}

/** The reviewer's table, and a row for each finding that it leaves out. Empty until a review has judged the work. */
function requirementRows(state: RunState): RequirementRow[] {
  const { reviews, latest } = state;
  const listed =
    reviews.requirements.length > 0 || reviews.count === 0 ? reviews.requirements : unlisted(state);
  const found = liveFindings(state)
    .filter(({ name }) => !listed.some(({ check }) => check === name))
    .map(
      ({ name, reason }): Requirement => ({ text: `Finding: ${oneLine(reason ?? name, 200)}`, check: name }),
    );

  return [...listed, ...found].map((requirement) => {
    const result = requirement.check === undefined ? undefined : resultOf(latest, requirement.check);
    if (!result) return { text: requirement.text, status: "not shown" };
    return { ...requirement, status: result.passed ? "shown" : "failing" };
  });
}

/** Where the reviewer gave no table, all that we know is which checks were written for which words. */
function unlisted({ goal, items }: RunState): Requirement[] {
  if (!goal) return [];
  if (items.length > 0) {
    return items.map(({ text }, index) => ({
      text: oneLine(text, 200),
      check: goal.checks.find(({ item }) => item === index)?.name,
    }));
  }
  const text = oneLine(goal.objective.replace(/^#+ /, ""), 100);
  const defining = mayDraft(goal) ? [] : goal.checks.filter(({ by }) => by !== "model");
  return defining.length > 0 ? defining.map(({ name }) => ({ text, check: name })) : [{ text }];
}
