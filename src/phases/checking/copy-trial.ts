// Whether a copy can serve for the proof is learned by running the checks in a copy of the starting files. That costs
// a run of the suite, so where the answer will be the same later, it waits until a proof in a copy has failed.

import { basename, join } from "node:path";
import type { Copy, StartingState } from "../../checks/copy/copy.ts";
import { CACHE, fingerprintOf, withoutSlash } from "../../checks/copy/start.ts";
import { howCopyDiffers, type Outcome } from "../../checks/copy-serves.ts";
import type { Evaluation } from "../../checks/evaluate.ts";
import { EMPTY_LEDGER } from "../../checks/ledger.ts";
import { Evidence } from "../../store/evidence.ts";
import { warnOf } from "../../store/warn.ts";
import { oneLine } from "../../util/format.ts";
import type { RunContext } from "../context.ts";
import { type CheckRun, inCopy, runChecks } from "./run-checks.ts";

const BY_CHANCE = /timed? ?out|ECONNRESET|EADDRINUSE|EBUSY|socket hang up|deadlock|\brace\b|flak[ey]/i;

/**
 * Whether a later copy of the start will be the same as one made now. Ignored files go into copies and into no
 * snapshot, so the model could spoil the trial by changing one. Only of dependencies can we tell that it has not.
 */
export function canTrialWait({ ignored, dependencies }: StartingState): boolean {
  return ignored.map(withoutSlash).every((path) => path in dependencies || CACHE.test(basename(path)));
}

/** Whether a failure reads like chance. Only a second run on the starting files can show that it was. */
export function mayBeFlaky({ seen }: Evaluation): boolean {
  const failures = seen.report?.tests.filter(({ status }) => status === "failed") ?? [];
  return seen.end === "exited" && failures.some(({ message = "" }) => BY_CHANCE.test(message));
}

/** Holds the trial that waited, against what the checks said at the baseline, and records its answer. */
export async function holdTrial(run: RunContext): Promise<void> {
  const { journal } = run;
  const { copyTrial, startTree, survey } = journal.state;
  if (copyTrial === null || startTree === null || survey === null) return;
  const evidence = new Evidence(journal.folder);
  const isAsAtStart = await areDependenciesUntouched(run, evidence.get<StartingState>(survey));
  const obstacle = isAsAtStart
    ? await obstacleAt(run, startTree, evidence.get<Outcome[]>(copyTrial))
    : undefined;
  journal.record({ type: "copy.tried", in_place: obstacle ?? null });
  warnIfInPlace(run);
}

export function obstacleIn({ failure, leak }: Copy): string | undefined {
  return failure === undefined
    ? leak
    : `a copy of the starting files could not be set up: ${oneLine(failure.slice(-200), 200)}`;
}

export function differenceOf(
  here: readonly Outcome[],
  there: CheckRun,
  folders: string[],
): string | undefined {
  return here
    .map((one) => {
      const other = there.evaluations.find(({ check }) => check.name === one.check.name);
      return other && howCopyDiffers(one, other, folders);
    })
    .find(Boolean);
}

export function warnIfInPlace({ journal }: RunContext): void {
  const { inPlace } = journal.state;
  if (inPlace) warnOf(journal)(`The proof will be made in place, not in a fresh copy: ${inPlace}.`);
}

function obstacleAt(run: RunContext, tree: string, here: Outcome[]): Promise<string | undefined> {
  return inCopy(run, tree, run.pausing, async (place, copy) => {
    const obstacle = obstacleIn(copy);
    if (obstacle) return obstacle;
    const terms = { checks: here.map(({ check }) => check), tree, place };
    const folders = [run.workspace, place.cwd];
    const first = await runChecks(run, { ...terms, ledger: EMPTY_LEDGER, sameTree: false });
    if (!differenceOf(here, first, folders)) return undefined;
    // The cause is the copy, or chance. It is the copy only if it happens again.
    return differenceOf(
      here,
      await runChecks(run, { ...terms, ledger: first.ledger, sameTree: true }),
      folders,
    );
  });
}

async function areDependenciesUntouched({ workspace }: RunContext, start: StartingState): Promise<boolean> {
  for (const [path, fingerprint] of Object.entries(start.dependencies))
    if ((await fingerprintOf(join(workspace, path))) !== fingerprint) return false;
  return true;
}
