// What the user is told of changes to tests: in the banner, the ending, the report and the receipt.

import { oneLine, shellWord, someOf } from "../util/format.ts";
import type { KeptChange } from "./events/test-changes.ts";
import type { Question } from "./fold/approvals.ts";
import type { RunState } from "./fold/state.ts";
import { openTestQuestion } from "./fold/test-changes.ts";
import { threadOf } from "./fold/threads.ts";

const LISTED = 20;
const GROUNDS = {
  user: "Allowed by you",
  review: "Allowed by the review",
  addition: "Only lines were added",
};

export function protectionText({ goal, settings, freed }: RunState): string {
  const free = [...(goal?.allow_edit ?? []), ...freed];
  return [
    "Tests, fixtures, the checks' scripts and the runner's configuration are protected.",
    `Lines may be added. Other changes need ${settings.review === false ? "your yes" : "a review's yes, or yours if a failing test needs them"}.`,
    ...(goal?.protect.length ? [`Read-only: ${someOf(goal.protect)}`] : []),
    ...(free.length > 0 ? [`Free to change: ${someOf(free)}`] : []),
    ...(goal?.known_failing?.length ? [`May go on failing: ${someOf(goal.known_failing)}`] : []),
  ].join("\n");
}

export function whatHappenedTo({ what, to, removed_tests }: KeptChange): string {
  const gone = removed_tests.length > 0 ? `; no longer run: ${someOf(removed_tests, 5)}` : "";
  return `${to ? `renamed to ${to}` : what}${gone}`;
}

export function groundsOf({ by, reason }: KeptChange): string {
  return `${GROUNDS[by]}: ${oneLine(reason, 300)}`;
}

/** A line for each change that stays, and for each reason that others were put back. */
export function testChangeLines(state: RunState): string[] {
  const { id, keptChanges, putBack } = state;
  const { changes = [], removed_tests = [] } = keptChanges ?? {};
  const kept = changes
    .slice(0, LISTED)
    .map((change) => `${change.path} (${whatHappenedTo(change)}). ${groundsOf(change)}`);
  const undone = [...new Set(putBack.map(({ reason }) => reason))].map((reason) => {
    const group = putBack.filter((one) => one.reason === reason);
    const newest = group.at(-1)?.saved.slice(0, 10);
    const paths = someOf(
      group.map(({ path }) => path),
      LISTED,
    );
    return `Put back: ${paths}. ${reason && `${oneLine(reason, 400)} `}To get it: untildone restore ${id} --to ${newest}`;
  });
  return [
    ...kept,
    ...(changes.length > LISTED ? [`And ${changes.length - LISTED} more: untildone report ${id}`] : []),
    ...(removed_tests.length > 0
      ? [`Gone with the source that they were made from: ${someOf(removed_tests, LISTED)}`]
      : []),
    ...undone,
  ];
}

/** What the user can type, for a run that ended short of its goal. */
export function testChangeAdvice(state: RunState): string[] {
  const { id, latest, withdrawn, ending } = state;
  if (!ending || !["blocked", "stalled", "exhausted"].includes(ending.outcome)) return [];
  const question = openTestQuestion(state);
  const failing = latest?.results.filter(({ passed, hidden }) => !passed && !hidden) ?? [];
  // Tests that wait for a yes are part of the goal.
  const isStuck =
    !question && !withdrawn && state.spent.rounds > 0 && failing.every(({ never_passed }) => never_passed);
  const stuck = isStuck ? [...new Set(failing.flatMap(({ never_passed = [] }) => never_passed))] : [];
  const flags = stuck.map((title) => `--known-failing ${shellWord(title)}`).join(" ");
  return [
    withdrawn &&
      `The work does not hold together without changes that need your yes, so the files are the last ones that worked. A resume brings it back. To see it now: untildone restore ${id} --to ${withdrawn.from.slice(0, 10)}`,
    question && `To let it ${question.subject}\n${approving(state, question)}`,
    flags &&
      `What still fails also failed at the start. If that has nothing to do with the goal: untildone resume ${id} ${flags}`,
  ].filter((text): text is string => Boolean(text));
}

/** What to type now. It differs from what the ending said while a yes is wanted, and once the user has answered. */
export function nextAfterEnding(state: RunState): string | undefined {
  const { id, ending, said } = state;
  if (ending?.outcome !== "blocked" || ending.resumeFlags) return ending?.next;
  const question = openTestQuestion(state);
  if (question) return approving(state, question);
  const last = threadOf(state).messages.at(-1);
  return last?.role === "user" && said.includes(last.text) ? `untildone resume ${id}` : ending.next;
}

function approving({ id }: RunState, question: Question): string {
  return `untildone approve ${question.id} --run ${id} && untildone resume ${id}`;
}
