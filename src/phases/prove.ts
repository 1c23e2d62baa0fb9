import { notices } from "../agent/notices.ts";
import { tell } from "../agent/tell.ts";
import { holdFlakyTests, isKnownFlaky } from "../checks/flaky.ts";
import type { Ledger } from "../checks/ledger.ts";
import type { Place } from "../checks/run-check.ts";
import { isAcceptable } from "../machine/standing.ts";
import { excerpt } from "../process/excerpt.ts";
import { commitMessage } from "../workspace/tracking/commit-message.ts";
import { commitRound } from "../workspace/tracking/commits.ts";
import { takeSnapshot } from "../workspace/tracking/files.ts";
import { changedPaths, settleFiles } from "./checking/in-place.ts";
import { type Proven, writeReceipt } from "./checking/receipt.ts";
import {
  type CheckRun,
  checksOf,
  inCopy,
  inPlace,
  ledgerOf,
  runChecks,
  verdictFrom,
} from "./checking/run-checks.ts";
import type { GoalRun } from "./context.ts";
import { stopServers } from "./extensions.ts";
import { isHeldBack } from "./hooks/around-done.ts";

const TRIES = { usual: 2, knownFlaky: 4 };
const SETUP_OUTPUT_BYTES = 2000;

type Attempt = CheckRun & Proven & { passed: boolean; setupFailure?: string };

/** Runs the checks again where nothing stray can help them, and the hidden ones too. Only this can end a run as done. */
export async function prove(run: GoalRun): Promise<void> {
  const { journal } = run;
  journal.record({ type: "phase.started", phase: "prove" });
  if (await isHeldBack(run)) return;
  await stopServers(run);
  for (let tries = 1; ; tries++) {
    const attempt = await attemptWithRetries(run, await settleFiles(run));
    const tree = await takeSnapshot(run, "verify");
    // A check that runs in place may leave new files, but the proof is of no other tree than its own.
    const moved = await changedPaths(run, attempt.tree, tree, {
      added: attempt.proof.where === "fresh copy",
    });
    if (attempt.passed && moved.length > 0 && tries < TRIES.usual) continue;

    const passed = attempt.passed && moved.length === 0;
    if (passed) await commitRound(run, { tree, ...commitMessage(journal.state) });
    const evidence =
      passed && !journal.state.item ? await writeReceipt(run, { ...attempt, tree }) : { caveats: [] };
    journal.record({ type: "proof.finished", ...verdictFrom(run, attempt, tree), passed, ...evidence });
    if (!passed) explainFailure(run, attempt, moved);
    return;
  }
}

/** A test that fails here after passing in place is flaky, or needed something stray. Another try tells which. */
async function attemptWithRetries(run: GoalRun, tree: string): Promise<Attempt> {
  const { state } = run.journal;
  const before = ledgerOf(run);
  const failingIn = ({ evaluations }: CheckRun) =>
    evaluations.flatMap(({ check, history, result }) =>
      check.hidden || isAcceptable(state, result)
        ? []
        : history.tests.filter(({ status }) => status === "failed"),
    );
  const triesFor = (checked: CheckRun): number =>
    failingIn(checked).every((test) => isKnownFlaky(test, state.goal?.known_flaky ?? []))
      ? TRIES.knownFlaky
      : TRIES.usual;

  let attempt = await attemptOnce(run, tree, before, state.inPlace !== null);
  for (let tries = 1; failingIn(attempt).length > 0 && tries < triesFor(attempt); tries++) {
    attempt = await attemptOnce(run, tree, attempt.ledger, true);
  }
  if (attempt.passed || state.inPlace !== null) return attempt;
  // Results from a copy say nothing of what the same tree does in place.
  if (failingIn(attempt).length === 0) return { ...attempt, ledger: { ...attempt.ledger, tree: null } };
  const again = await runChecks(run, {
    checks: checksOf(state, "visible"),
    tree,
    place: inPlace(run, run.pausing),
    ledger: before,
    sameTree: true,
  });
  return { ...attempt, ledger: again.ledger };
}

async function attemptOnce(run: GoalRun, tree: string, ledger: Ledger, sameTree: boolean): Promise<Attempt> {
  const { state } = run.journal;
  const hold = async (
    kind: "visible" | "hidden",
    place: Place,
    before: CheckRun,
  ): Promise<CheckRun & { passed: boolean }> => {
    const checked = await runChecks(run, {
      checks: checksOf(state, kind),
      tree,
      place,
      ledger: before.ledger,
      sameTree,
    });
    const evaluations = [...before.evaluations];
    for (const one of checked.evaluations)
      evaluations.push(await holdFlakyTests(one, place, state.goal?.known_flaky ?? []));
    return {
      evaluations,
      ledger: checked.ledger,
      passed: evaluations.every(({ result }) => isAcceptable(state, result)),
    };
  };
  const start = { evaluations: [], ledger };
  // Hidden checks are of the whole goal, so they wait for the end of a checklist.
  const wantsHidden = checksOf(state, "hidden").length > 0 && !state.item;
  const jobs = run.shell.hasJobs ? ["Processes that the model had started were still running."] : [];

  if (state.inPlace !== null) {
    const visible = await hold("visible", inPlace(run, run.pausing), start);
    const all =
      visible.passed && wantsHidden
        ? await inCopy(run, tree, run.pausing, (place) => hold("hidden", place, visible))
        : visible;
    return {
      ...all,
      tree,
      proof: { where: "in place" },
      weaknesses: [`Proven in place, because ${state.inPlace}.`, ...jobs],
    };
  }
  return inCopy(run, tree, run.pausing, async (place, { dependencies, weaknesses, failure }) => {
    const visible = await hold("visible", place, start);
    const all = visible.passed && wantsHidden ? await hold("hidden", place, visible) : visible;
    const proof = { where: "fresh copy", dependencies } as const;
    return {
      ...all,
      passed: all.passed && failure === undefined,
      setupFailure: failure,
      tree,
      proof,
      weaknesses: [...weaknesses, ...jobs],
    };
  });
}

function explainFailure(
  { journal }: GoalRun,
  { passed, setupFailure, evaluations, proof }: Attempt,
  moved: string[],
): void {
  const failsInCopy =
    proof.where === "fresh copy" &&
    evaluations.some(
      ({ check, result }) => !check.hidden && !result.passed && !result.summary.startsWith("flaky"),
    );
  if (passed) tell(journal, notices.keepsChanging(moved));
  else if (setupFailure !== undefined)
    tell(journal, notices.setupFails(excerpt(setupFailure, SETUP_OUTPUT_BYTES)));
  else if (failsInCopy) tell(journal, notices.failsInCopy());
}
