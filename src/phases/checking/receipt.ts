import { namesWorkspace } from "../../checks/copy-serves.ts";
import type { Evaluation } from "../../checks/evaluate.ts";
import { isKnownFlaky, STRAIGHT_PASSES } from "../../checks/flaky.ts";
import { RECEIPT_VERSION, type Receipt } from "../../checks/receipt.ts";
import { suspiciousLines } from "../../checks/suspicious.ts";
import { provesNothing } from "../../machine/conditions.ts";
import { MAX_REVIEWS, reviewStatus } from "../../machine/review-rules.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { checksBy } from "../../schema/goal/goal.ts";
import { type ReviewStatus, reviewRecordOf } from "../../schema/review-record.ts";
import { writeAtomically } from "../../util/atomic-file.ts";
import { plural, someOf } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import type { RunContext } from "../context.ts";
import { protectionOf } from "./protect.ts";

const LINES_NAMED = 8;

const REVIEW_CAVEATS: Partial<Record<ReviewStatus, string>> = {
  "out of budget": "The work was not reviewed, because the budget was spent.",
  "out of steps": "The reviewer ran out of steps, so it may not have looked at everything.",
  "out of reviews": `The last changes were not reviewed, because ${MAX_REVIEWS} reviews had been held.`,
};

export interface Proven {
  tree: string;
  evaluations: Evaluation[];
  proof: Receipt["proof"];
  weaknesses: string[];
}

/** Stores the receipt. Gives its path, and what the user should know before relying on it. */
export async function writeReceipt(
  run: RunContext,
  { tree, evaluations, proof, weaknesses }: Proven,
): Promise<{ receipt: string; caveats: string[] }> {
  const { journal, snapshots, workspace } = run;
  const { id, goal, reference, keptChanges, putBack } = journal.state;
  const protection = await protectionOf(run);
  if (!goal || !reference || !protection) throw new Error("A receipt was asked for before the baseline.");
  const allowed = (await protection.allChanges(tree))
    .filter(({ guard }) => guard === "none")
    .map(({ path }) => path);
  const receipt: Receipt = {
    v: RECEIPT_VERSION,
    run: id,
    time: new Date().toISOString(),
    workspace,
    tree,
    goal,
    checks_by: checksBy(goal),
    results: evaluations.map(({ result: { name, summary, seconds }, history }) => ({
      name,
      summary,
      seconds,
      tests: history.tests.map(({ id, title, file, status, flaky, generated }) => ({
        id,
        status,
        flaky: flaky || undefined,
        generated: generated && { title, file },
      })),
    })),
    protected: await protection.hashes(tree),
    proof,
    weaknesses: [...weaknesses, ...weaknessesOf(journal.state, evaluations, allowed)],
    review: { status: reviewStatus(journal.state), ...reviewRecordOf(journal.state) },
    allowed_changes: {
      files: allowed,
      diff: allowed.length > 0 ? maskSecrets(await snapshots.diff(reference, tree, allowed)) : "",
    },
    test_changes: keptChanges?.changes ?? [],
    removed_tests: keptChanges?.removed_tests ?? [],
    put_back: putBack.map(({ path, reason, saved }) => ({ path, reason, saved })),
    worth_a_look: suspiciousLines(maskSecrets(await snapshots.diff(reference, tree))),
  };
  const path = journal.folder.file("receipt.json");
  writeAtomically(path, `${JSON.stringify(receipt, null, 2)}\n`);

  const looks = receipt.worth_a_look.map(({ path, line, why }) => `Worth a look: ${path}:${line}: ${why}`);
  const more =
    looks.length > LINES_NAMED
      ? [`The receipt lists ${looks.length - LINES_NAMED} more lines worth a look.`]
      : [];
  return { receipt: path, caveats: [...receipt.weaknesses, ...looks.slice(0, LINES_NAMED), ...more] };
}

function weaknessesOf(
  state: RunState,
  evaluations: readonly Evaluation[],
  allowed: readonly string[],
): string[] {
  const known = state.goal?.known_flaky ?? [];
  const names = (is: (one: Evaluation) => boolean): string[] =>
    evaluations.filter(is).map(({ check }) => `"${check.name}"`);
  const flaky = evaluations.flatMap(({ check, history }) =>
    check.hidden ? [] : history.tests.filter(({ flaky }) => flaky),
  );
  const ids = (isKnown: boolean): string[] =>
    flaky.filter((test) => isKnownFlaky(test, known) === isKnown).map(({ id }) => id);
  const moved = evaluations.flatMap(({ history }) => history.tests.filter(({ moved }) => moved)).length;
  const about = (items: readonly string[], text: string): string | false =>
    items.length > 0 && `${text}: ${someOf(items)}`;
  return [
    REVIEW_CAVEATS[reviewStatus(state)] ?? false,
    state.goal?.new_project === true && "The project is new, so its tests are the model's own.",
    provesNothing(state) &&
      `The checks already passed at the start, and the model drafted none. Only ${state.reviews.clean ? "a reviewer's" : "its"} word says that the objective is met.`,
    about(
      names(({ check }) => check.by === "model" && check.drafted_in !== "review"),
      "Drafted by the model, so read them",
    ),
    about(
      names(({ check }) => check.drafted_in === "review"),
      "Written by a review, so read them",
    ),
    about(
      names(({ check, history }) => !check.metric && history.tests.length === 0 && check.run !== null),
      "Judged by the exit code alone",
    ),
    about(
      names(({ check }) => check.run === null),
      "Functions, which recheck cannot run",
    ),
    about(
      names(({ check }) => state.inPlace === null && namesWorkspace(check.run, state.workspace)),
      "Reached out of the copy, by the workspace's absolute path",
    ),
    about(ids(false), `Flaky, though each passed ${STRAIGHT_PASSES} times in a row`),
    about(ids(true), "Flaky, and excused by known_flaky"),
    about(
      evaluations.flatMap(({ history }) =>
        history.tests.flatMap(({ id, knownFailing }) => (knownFailing ? id : [])),
      ),
      "Still failing, and excused by known_failing. Whatever the check would run after such a failure has not run",
    ),
    about(allowed, "Changed under allow_edit"),
    moved > 0 && `${plural(moved, "test")} moved, and had to be matched by title.`,
  ].filter((weakness) => typeof weakness === "string");
}
