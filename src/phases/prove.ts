import { notices } from "../agent/notices.ts";
import { tell } from "../agent/tell.ts";
import { holdFlakyTests, isKnownFlaky } from "../checks/flaky.ts";
import type { Ledger } from "../checks/ledger.ts";
import type { Place } from "../checks/run-check.ts";
import { actorsOf, runToEnd } from "../machine/phase.ts";
import { proofMachine } from "../machine/proof.ts";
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
import { accountedTree } from "./test-changes/account.ts";

const SETUP_OUTPUT_BYTES = 2000;

type Try = CheckRun & Proven & { passed: boolean; setupFailure?: string };

/** Runs the checks again where nothing stray can help them, and the hidden ones too. Only this can end a run as done. */
export async function prove(run: GoalRun): Promise<void> {
  run.journal.record({ type: "phase.started", phase: "prove" });
  const proof = new Proof(run);
  const actors = actorsOf({
    hooks: async () => ((await isHeldBack(run)) ? "objected" : "accepted"),
    snapshot: () => proof.snapshot(),
    check: () => proof.check(),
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

  constructor(private readonly run: GoalRun) {}

  async snapshot(): Promise<"taken"> {
    await stopServers(this.run);
    await this.run.shell.endProcesses();
    this.#tree = await accountedTree(this.run, await settleFiles(this.run));
    this.#newestTry = undefined;
    return "taken";
  }

  async check(): Promise<"settled" | "testsFailed" | "knownFlakyFailed"> {
    const { state } = this.run.journal;
    const earlier = this.#newestTry;
    const sameTree = earlier !== undefined || state.inPlace !== null;
    const tried = await tryOnce(this.run, this.#tree, earlier?.ledger ?? ledgerOf(this.run), sameTree);
    const failing = tried.evaluations.flatMap(({ check, history, result }) =>
      check.hidden || isAcceptable(state, result)
        ? []
        : history.tests.filter(({ status }) => status === "failed"),
    );
    // Results from a copy say nothing of what the same tree does in place.
    const isOfCopyAlone = failing.length === 0 && !tried.passed && state.inPlace === null;
    this.#newestTry = isOfCopyAlone ? { ...tried, ledger: { ...tried.ledger, tree: null } } : tried;
    if (failing.length === 0) return "settled";
    const known = state.goal?.known_flaky ?? [];
    return failing.every((test) => isKnownFlaky(test, known)) ? "knownFlakyFailed" : "testsFailed";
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
      sameTree: true,
    });
    this.#newestTry = { ...this.#try, ledger };
    return "checked";
  }

  async compare(): Promise<"stands" | "moved"> {
    const { tree, proof, passed } = this.#try;
    this.#tree = await takeSnapshot(this.run, "verify");
    // A check that runs in place may leave new files, but the proof is of no other tree than its own.
    this.#moved = await changedPaths(this.run, tree, this.#tree, { added: proof.where === "fresh copy" });
    return passed && this.#moved.length > 0 ? "moved" : "stands";
  }

  async record(): Promise<"recorded"> {
    const { run } = this;
    const { journal } = run;
    const [tried, tree] = [this.#try, this.#tree];
    const passed = tried.passed && this.#moved.length === 0;
    if (passed) await commitRound(run, { tree, ...commitMessage(journal.state) });
    const evidence =
      passed && !journal.state.item ? await writeReceipt(run, { ...tried, tree }) : { caveats: [] };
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
  { passed, setupFailure, evaluations, proof }: Try,
  moved: string[],
): void {
  const failsInCopy =
    proof.where === "fresh copy" &&
    evaluations.some(
      ({ check, result, failedOnRepeat }) => !check.hidden && !result.passed && !failedOnRepeat,
    );
  if (passed) tell(journal, notices.keepsChanging(moved));
  else if (setupFailure !== undefined)
    tell(journal, notices.setupFails(excerpt(setupFailure, SETUP_OUTPUT_BYTES)));
  else if (failsInCopy) tell(journal, notices.failsInCopy());
}
