import { notices } from "../agent/notices.ts";
import { tell } from "../agent/tell.ts";
import type { Evaluation } from "../checks/evaluate.ts";
import { isKnownFlaky } from "../checks/flaky.ts";
import type { Ledger } from "../checks/ledger.ts";
import type { Place } from "../checks/run-check.ts";
import { isAcceptable } from "../machine/conditions.ts";
import { actorsOf, runToEnd } from "../machine/phase.ts";
import { proofMachine } from "../machine/proof.ts";
import { excerpt } from "../process/excerpt.ts";
import { someOf } from "../util/format.ts";
import { commitMessage } from "../workspace/tracking/commit-message.ts";
import { commitRound } from "../workspace/tracking/commits.ts";
import { takeSnapshot } from "../workspace/tracking/files.ts";
import { holdTrial } from "./checking/copy-trial.ts";
import { checkInPlace, settleFiles } from "./checking/in-place.ts";
import { isOutOfTime, repeatFlakyTests } from "./checking/overtime.ts";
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
import { accountedTree } from "./test-changes/account.ts";

const SETUP_OUTPUT_BYTES = 2000;

const JOBS_ENDED =
  "Your background processes were ended before the proof, and now the checks fail. They must pass with none of yours running.";

const changedSince = (paths: string[]): string =>
  `These files changed after the checks passed, and now they fail: ${someOf(paths)}`;

type Try = CheckRun & Proven & { passed: boolean; setupFailure?: string; hasLeak?: boolean };

/** Runs the checks again where nothing stray can help them, and the hidden ones too. Only this can end a run as done. */
export async function prove(run: GoalRun): Promise<void> {
  run.journal.record({ type: "phase.started", phase: "prove" });
  const proof = new Proof(run);
  const actors = actorsOf({
    hooks: async () => ((await isHeldBack(run)) ? "objected" : "accepted"),
    snapshot: () => proof.snapshot(),
    verify: () => proof.verify(),
    check: () => proof.check(),
    tryCopy: () => proof.tryCopy(),
    checkInPlace: () => proof.checkInPlace(),
    compare: () => proof.compare(),
    record: () => proof.record(),
  });
  await runToEnd(proofMachine.provide({ actors }));
}

/** The phases of `proofMachine`, and what each leaves for the next. */
class Proof {
  /** The tree being proven; after `compare`, the files as they are. */
  #tree = "";
  #newestTry: Try | undefined;
  #moved: string[] = [];
  #hadJobs = false;
  #isAsVerified = false;

  constructor(private readonly run: GoalRun) {}

  /** A process may write as it is ended, or be what the checks pass by, so the worker's are ended first. */
  async snapshot(): Promise<"taken" | "changed"> {
    const { run } = this;
    const { shell, journal } = run;
    await stopServers(run);
    this.#hadJobs = shell.hasJobs;
    await run.tracker.during("unknown", () => shell.endProcesses());
    this.#tree = await accountedTree(run, await settleFiles(run));
    this.#newestTry = undefined;
    this.#isAsVerified = !this.#hadJobs && this.#tree === journal.state.latest?.tree;
    return this.#isAsVerified ? "taken" : "changed";
  }

  async verify(): Promise<"passed" | "failed"> {
    const { run } = this;
    const { journal, snapshots } = run;
    const changes = await snapshots.changes(journal.state.latest?.tree ?? this.#tree, this.#tree);
    const verdict = await checkInPlace(run, this.#tree, run.pausing, { comparable: false });
    this.#tree = verdict.tree;
    if (verdict.passed) return "passed";
    journal.record({ type: "proof.finished", ...verdict, caveats: [] });
    if (this.#hadJobs) tell(journal, JOBS_ENDED);
    if (changes.length > 0) tell(journal, changedSince(changes.map(({ path }) => path)));
    return "failed";
  }

  async check(): Promise<"settled" | "copyInDoubt" | "testsFailed" | "knownFlakyFailed"> {
    const { state } = this.run.journal;
    const earlier = this.#newestTry;
    const sameTree = earlier !== undefined || (state.inPlace !== null && this.#isAsVerified);
    const tried = await tryOnce(this.run, this.#tree, earlier?.ledger ?? ledgerOf(this.run), sameTree);
    const failing = tried.evaluations.flatMap(({ check, history, result }) =>
      check.hidden || isAcceptable(state, result)
        ? []
        : history.tests.filter(({ status }) => status === "failed"),
    );
    // Results from a copy say nothing of what the same tree does in place.
    const isOfCopyAlone = failing.length === 0 && !tried.passed && state.inPlace === null;
    this.#newestTry = isOfCopyAlone ? { ...tried, ledger: { ...tried.ledger, tree: null } } : tried;
    if (
      state.copyTrial !== null &&
      (tried.hasLeak || (!tried.passed && failsInCopy(tried) && !isOutOfTime(this.run)))
    )
      return "copyInDoubt";
    if (failing.length === 0 || isOutOfTime(this.run)) return "settled";
    const known = state.goal?.known_flaky ?? [];
    return failing.every((test) => isKnownFlaky(test, known)) ? "knownFlakyFailed" : "testsFailed";
  }

  async tryCopy(): Promise<"tried"> {
    await holdTrial(this.run);
    if (this.run.journal.state.inPlace !== null) this.#newestTry = undefined;
    return "tried";
  }

  /** Tests that keep failing in the copy are run in the workspace again, where a failure shows them to be flaky. */
  async checkInPlace(): Promise<"checked"> {
    const { run } = this;
    if (run.journal.state.inPlace !== null) return "checked";
    const { ledger } = await runChecks(run, {
      checks: checksOf(run.journal.state, "visible"),
      tree: this.#tree,
      place: inPlace(run, run.pausing),
      ledger: ledgerOf(run),
      sameTree: this.#isAsVerified,
    });
    this.#newestTry = { ...this.#try, ledger };
    return "checked";
  }

  async compare(): Promise<"stands" | "moved"> {
    const { run } = this;
    const { tree, passed } = this.#try;
    this.#tree = await takeSnapshot(run, "verify");
    const changes = await run.snapshots.changes(tree, this.#tree);
    // Checks that ran in a copy explain no change to the workspace.
    const isInPlace = run.journal.state.inPlace !== null;
    this.#moved = changes
      .filter((change) => !(isInPlace && run.checkOutput.includes(change)))
      .map(({ path }) => path);
    if (isInPlace) run.checkOutput.learn(changes);
    return passed && this.#moved.length > 0 && !isOutOfTime(run) ? "moved" : "stands";
  }

  async record(): Promise<"recorded"> {
    const { run } = this;
    const { journal } = run;
    const [tried, tree] = [this.#try, this.#tree];
    const passed = tried.passed && this.#moved.length === 0;
    if (passed) await commitRound(run, { tree, ...commitMessage(journal.state) });
    const evidence =
      passed && !journal.state.item && !journal.state.attempt
        ? await writeReceipt(run, { ...tried, tree })
        : { caveats: [] };
    journal.record({ type: "proof.finished", ...verdictFrom(run, tried, tree), passed, ...evidence });
    if (!passed) explainFailure(run, tried, this.#moved);
    return "recorded";
  }

  get #try(): Try {
    if (!this.#newestTry) throw new Error("The proof's checks have not run yet.");
    return this.#newestTry;
  }
}

async function tryOnce(run: GoalRun, tree: string, ledger: Ledger, sameTree: boolean): Promise<Try> {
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
    for (const one of checked.evaluations) evaluations.push(await repeatFlakyTests(run, one, place));
    return {
      evaluations,
      ledger: checked.ledger,
      passed: evaluations.every(({ result }) => isAcceptable(state, result)),
    };
  };
  const start = { evaluations: [], ledger };
  // Hidden checks are of the whole goal, so they wait for the end of a checklist.
  const wantsHidden = checksOf(state, "hidden").length > 0 && !state.item;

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
      weaknesses: [`Proven in place, because ${state.inPlace}.`],
    };
  }
  return inCopy(run, tree, run.pausing, async (place, { dependencies, weaknesses, failure, leak }) => {
    const visible = await hold("visible", place, start);
    const all = visible.passed && wantsHidden ? await hold("hidden", place, visible) : visible;
    const proof = { where: "fresh copy", dependencies } as const;
    return {
      ...all,
      passed: all.passed && failure === undefined,
      setupFailure: failure,
      hasLeak: leak !== undefined,
      tree,
      proof,
      weaknesses,
    };
  });
}

function failsInCopy({ setupFailure, evaluations, proof }: Try): boolean {
  const hasFailed = ({ check, result, failedOnRepeat }: Evaluation): boolean =>
    !check.hidden && !result.passed && !failedOnRepeat;
  return proof.where === "fresh copy" && (setupFailure !== undefined || evaluations.some(hasFailed));
}

function explainFailure({ journal }: GoalRun, tried: Try, moved: string[]): void {
  if (tried.passed) tell(journal, notices.keepsChanging(moved));
  else if (tried.setupFailure !== undefined)
    tell(journal, notices.setupFails(excerpt(tried.setupFailure, SETUP_OUTPUT_BYTES)));
  else if (failsInCopy(tried)) tell(journal, notices.failsInCopy());
}
