import { notices } from "../../agent/notices.ts";
import { tell } from "../../agent/tell.ts";
import { CannotStart, whyCannotStart } from "../../checks/cannot-start.ts";
import { surveyStart } from "../../checks/copy/copy.ts";
import { namesWorkspace, outcomeOf } from "../../checks/copy-serves.ts";
import { environmentFault } from "../../checks/environment.ts";
import type { Evaluation } from "../../checks/evaluate.ts";
import { EMPTY_LEDGER, withFlaky } from "../../checks/ledger.ts";
import type { Place } from "../../checks/run-check.ts";
import { Evidence } from "../../store/evidence.ts";
import { warnOf } from "../../store/warn.ts";
import { someOf } from "../../util/format.ts";
import { takeSnapshot } from "../../workspace/tracking/files.ts";
import type { GoalRun, RunContext } from "../context.ts";
import { canTrialWait, differenceOf, mayBeFlaky, obstacleIn, warnIfInPlace } from "./copy-trial.ts";
import { type CheckRun, checksOf, inCopy, inPlace, nameFlaky, runChecks, verdictFrom } from "./run-checks.ts";

const IN_A_WORKTREE =
  "\nA worktree starts without most of what you installed. Give the command that installs it, as `setup` in the goal file.";

/**
 * Learns how the starting tree stands, and unless that can wait, whether a copy of it can serve for the proof. That
 * is decided once, from the starting files, so that nothing the model does can talk us out of a copy.
 */
export async function takeFirstBaseline(run: GoalRun, tree: string): Promise<void> {
  const { journal, snapshots, workspace, working } = run;
  const start = await surveyStart({ workspace, snapshots, tree });
  journal.record({ type: "start.surveyed", start: new Evidence(journal.folder).put(start) });

  const terms = { checks: checksOf(journal.state, "visible"), tree, place: inPlace(run, working) };
  let here = await runChecks(run, { ...terms, ledger: EMPTY_LEDGER, sameTree: false });
  refuseUnstartable(run, here.evaluations);

  let obstacle = absolutePathIn(run);
  const isTrialDue = !obstacle && (!canTrialWait(start) || here.evaluations.some(mayBeFlaky));
  const trial =
    obstacle || isTrialDue ? undefined : new Evidence(journal.folder).put(here.evaluations.map(outcomeOf));
  let hidden: CheckRun = { evaluations: [], ledger: here.ledger };
  if (isTrialDue || checksOf(journal.state, "hidden").length > 0) {
    hidden = await inCopy(run, tree, working, async (place, copy) => {
      if (isTrialDue) obstacle = obstacleIn(copy);
      if (isTrialDue && !obstacle) {
        let there = await runChecks(run, { ...terms, place, ledger: EMPTY_LEDGER, sameTree: false });
        if (testsDisagree(here, there)) {
          // The cause is the copy, or chance. A second run in each place tells which.
          there = await runChecks(run, { ...terms, place, ledger: there.ledger, sameTree: true });
          const ledger = withFlaky(here.ledger, byChance(run, here, there));
          here = await runChecks(run, { ...terms, ledger, sameTree: true });
        }
        obstacle = differenceOf(here.evaluations, there, [workspace, place.cwd]);
      }
      return runHiddenChecks(run, place, here, tree);
    });
  }

  const reference = await takeSnapshot(run, "verify");
  const written = await snapshots.changes(tree, reference);
  const byproducts = written.map(({ path }) => path);
  run.checkOutput.learn(written);
  const evaluations = [...here.evaluations, ...hidden.evaluations];
  journal.record({ type: "proof.planned", in_place: obstacle ?? null, trial, byproducts, reference });
  const verdict = verdictFrom(run, { evaluations, ledger: { ...hidden.ledger, tree: reference } }, reference);
  journal.record({ type: "baseline.finished", ...verdict, renewed: false });
  warnOfSurroundings(run, here.evaluations);
  warnIfInPlace(run);
}

async function runHiddenChecks(
  run: RunContext,
  place: Place,
  visible: CheckRun,
  tree: string,
): Promise<CheckRun> {
  const checked = await runChecks(run, {
    checks: checksOf(run.journal.state, "hidden"),
    tree,
    place,
    ledger: visible.ledger,
    sameTree: false,
  });
  refuseUnstartable(run, checked.evaluations);
  return checked;
}

function refuseUnstartable({ journal }: RunContext, evaluations: readonly Evaluation[]): void {
  const hint = journal.state.worktree && journal.state.goal?.setup === undefined ? IN_A_WORKTREE : "";
  for (const { check, seen } of evaluations) {
    const why =
      !seen.report?.tests.length &&
      whyCannotStart(seen.exitCode, seen.output, journal.state.goal?.new_project);
    if (why) throw new CannotStart(check, why + hint);
  }
}

function absolutePathIn({ journal: { state }, workspace }: RunContext): string | undefined {
  const commands = [state.goal?.setup, ...checksOf(state, "visible").map(({ run }) => run)];
  return commands.some((command) => namesWorkspace(command, workspace))
    ? "a check or the setup names the workspace by its absolute path"
    : undefined;
}

function testsDisagree(here: CheckRun, there: CheckRun): boolean {
  return here.evaluations.some(({ check, history }) => {
    const statuses = new Map(there.ledger.rolls[check.name]?.tests.map(({ id, status }) => [id, status]));
    return history.tests.some(({ id, status }) => (statuses.get(id) ?? status) !== status);
  });
}

/** Tests that flipped in the copy, or passed only there with no setup to explain it. By check, and on the record. */
function byChance({ journal }: RunContext, here: CheckRun, there: CheckRun): Map<string, Set<string>> {
  const isSetUp = journal.state.goal?.setup !== undefined;
  return new Map(
    there.evaluations.map(({ check, history }) => {
      const failedHere = new Set(
        here.ledger.rolls[check.name]?.tests.filter(({ status }) => status === "failed").map(({ id }) => id),
      );
      const lucky = history.tests.filter(
        ({ id, status, flaky }) => !flaky && !isSetUp && status === "passed" && failedHere.has(id),
      );
      nameFlaky(
        journal,
        check,
        lucky.map(({ id }) => id),
      );
      return [
        check.name,
        new Set([...lucky, ...history.tests.filter(({ flaky }) => flaky)].map(({ id }) => id)),
      ];
    }),
  );
}

function warnOfSurroundings({ journal }: RunContext, evaluations: readonly Evaluation[]): void {
  const warn = warnOf(journal);
  for (const { check, seen, result } of evaluations.filter(({ result }) => !result.passed)) {
    if (seen.blocked) warn(`"${check.name}" may be failing because of us. ${seen.blocked}`);
    const sign = environmentFault(`${result.digest}\n${seen.output}`);
    if (!sign) continue;
    warn(`The environment of "${check.name}" looks broken: ${sign}`);
    tell(journal, notices.brokenEnvironment(sign));
  }
  for (const { check, seen } of evaluations.filter(({ seen }) => seen.unread))
    warn(
      `${seen.unread} gave no per-test results for "${check.name}", so the command was run again as it is, and its exit code alone decides. That is weaker.`,
    );
  // What passes in silence, as a compiler does, has no tests to read.
  const unread = evaluations
    .filter(({ result, seen }) => !result.passed || seen.output.trim() !== "")
    .filter(
      ({ check, result, seen }) =>
        check.run !== null &&
        !seen.unread &&
        !check.metric &&
        !result.tests &&
        seen.diagnostics === undefined,
    );
  if (unread.length > 0 && !journal.state.goal?.new_project) {
    warn(
      `No per-test results could be read from ${someOf(unread.map(({ check }) => `"${check.name}"`))}, so the exit code alone decides. That is weaker.`,
    );
  }
}
