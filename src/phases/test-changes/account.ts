import type { TestChange } from "../../checks/protection/change.ts";
import { type Effect, sortChanges } from "../../checks/protection/effects.ts";
import { canPayForReview, isReviewOn } from "../../machine/review-rules.ts";
import type { Verdict } from "../../schema/events/verification.ts";
import { rulingOn } from "../../schema/fold/test-changes.ts";
import { oneLine, someOf } from "../../util/format.ts";
import { askToChange } from "../approvals/ask-to-change.ts";
import { checkInPlace } from "../checking/in-place.ts";
import { enforce, protectionOf, startedProtection } from "../checking/protect.ts";
import type { GoalRun } from "../context.ts";
import { neededNewTests } from "./new-tests.ts";
import { conclude } from "./record.ts";
import { runStartingTests } from "./starting-tests.ts";

interface Inspection {
  verdict: Verdict;
  forUser: TestChange[];
  forReview: TestChange[];
  effects: Effect[];
}

/** Changes that cannot stay as things are. */
interface Objection {
  changes: TestChange[];
  reason: string;
  /** A review has said no, so the run does not wait for the user to say otherwise. */
  isRuledOn?: true;
}

/**
 * Runs the checks on `settled`, and accounts for every change to a protected file in it. What nobody allows is put
 * back, and the checks run again. Undefined if a review must rule first, which it can only `mayWait` for.
 */
export async function checkAndAccount(
  run: GoalRun,
  settled: string,
  { mayWait }: { mayWait: boolean },
): Promise<Verdict | undefined> {
  const { journal } = run;
  const mayAskReview = mayWait && isReviewOn(journal.state) && canPayForReview(journal.state);
  const putBackOnce = new Set<string>();
  let tree = settled;
  for (let isAsRequested = true; ; isAsRequested = false) {
    const known = await openChanges(run, tree);
    let objection = objectionTo(
      run,
      known.filter(({ onlyAdds }) => !onlyAdds),
      mayAskReview,
    );
    if (!objection) {
      const { verdict, forUser, forReview, effects } = await inspect(run, tree, isAsRequested, putBackOnce);
      tree = verdict.tree;
      objection =
        forUser.length > 0
          ? { changes: forUser, reason: onlyUserMay(effects) }
          : objectionTo(run, forReview, mayAskReview);
      if (!objection) return conclude(run, verdict, forReview, effects);
    }
    tree = await settle(run, tree, objection, putBackOnce);
  }
}

/** The same for a tree that is about to be proven, unless that has been done. Gives the tree that may be. */
export async function accountedTree(run: GoalRun, tree: string): Promise<string> {
  const { keptChanges } = run.journal.state;
  const changes = (await (await protectionOf(run))?.allChanges(tree)) ?? [];
  if (keptChanges?.tree === tree || changes.length + (keptChanges?.changes.length ?? 0) === 0) return tree;
  return (await checkAndAccount(run, tree, { mayWait: false }))?.tree ?? tree;
}

/** What the checks say of `tree`, and whose word each of its changes needs. */
async function inspect(
  run: GoalRun,
  tree: string,
  isAsRequested: boolean,
  putBackOnce: ReadonlySet<string>,
): Promise<Inspection> {
  const { rulingRequest: request, renewal } = run.journal.state;
  // Back from the review with the same files, all of this is known.
  if (isAsRequested && request?.verdict.tree === tree && !renewal) {
    const forReview = (await openChanges(run, tree)).filter(({ path }) => request.disputed.includes(path));
    const effects = request.effects.map((text) => ({ text, needsUser: false }));
    return { verdict: request.verdict, forUser: [], forReview, effects };
  }
  const verdict = await checkInPlace(run, tree, run.pausing, { comparable: true });
  const changes = await openChanges(run, verdict.tree);
  if (changes.length === 0)
    return { verdict, forReview: [], ...(await neededNewTests(run, verdict, putBackOnce)) };
  const effects = await runStartingTests(run, await startedProtection(run), verdict, changes);
  return { verdict, ...sortChanges(changes, effects), effects };
}

/** Those of these changes that a review has refused, or else those that no review can be asked about. */
function objectionTo(
  { journal: { state } }: GoalRun,
  changes: TestChange[],
  mayAskReview: boolean,
): Objection | undefined {
  const refused = changes.filter((change) => rulingOn(state, change)?.isAllowed === false);
  if (refused.length > 0) {
    const words = [...new Set(refused.map((change) => rulingOn(state, change)?.reason))].join(" ").trim();
    return {
      changes: refused,
      isRuledOn: true,
      reason: `The review did not allow it.${words && ` It said: ${oneLine(words, 600)}`}`,
    };
  }
  const unruled = changes.filter((change) => !rulingOn(state, change));
  if (unruled.length === 0 || mayAskReview) return undefined;
  const reason = isReviewOn(state)
    ? "No review could rule on it."
    : "The review is off, so only the user can allow it.";
  return { changes: unruled, reason };
}

function onlyUserMay(effects: readonly Effect[]): string {
  const shown = [...new Set(effects.filter(({ needsUser }) => needsUser).map(({ text }) => text))].slice(
    0,
    3,
  );
  return `Only the user can allow it, because what failed at the start must pass unchanged: ${shown.join(" ")}`;
}

/** Asks the user, and puts back what they do not allow. Gives the tree after that. */
async function settle(
  run: GoalRun,
  tree: string,
  { changes, reason, isRuledOn }: Objection,
  putBackOnce: Set<string>,
): Promise<string> {
  const paths = changes.map(({ path }) => path);
  if (await askToChange(run, { paths, reason, tree, waits: !isRuledOn })) return tree;
  const { keptChanges, usersFiles } = run.journal.state;
  // What an earlier round was let keep is not lost with the change that came after it.
  const kept = keptChanges?.tree ? await openChanges(run, keptChanges.tree) : [];
  const earlier = changes
    .filter(({ path }) => !putBackOnce.has(path) && !(path in usersFiles))
    .filter(({ path, mark }) => kept.some((change) => change.path === path && change.mark !== mark))
    .map(({ path }) => path);
  for (const path of paths) putBackOnce.add(path);
  const after = await enforce(
    run,
    tree,
    changes,
    reason,
    keptChanges?.tree ? { tree: keptChanges.tree, paths: earlier } : undefined,
  );
  if (after === tree)
    throw new Error(
      `These protected files could not be put back: ${someOf(paths)}. Restore them, and resume.`,
    );
  return after;
}

async function openChanges(run: GoalRun, tree: string): Promise<TestChange[]> {
  const changes = await (await startedProtection(run)).changes(tree);
  return changes.filter(
    ({ path, guard }) => guard === "review" && !run.journal.state.byproducts.includes(path),
  );
}
