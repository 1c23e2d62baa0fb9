import { lstatSync } from "node:fs";
import type { Change } from "../../schema/changes.ts";
import { warnOf } from "../../store/warn.ts";
import { someOf } from "../../util/format.ts";
import { foldersOf, onDisk } from "../../workspace/names.ts";
import type { GoalRun } from "../context.ts";

const LARGE_BYTES = 4 * 2 ** 20;

/**
 * Stops storing what the checks write anew each time, if that is much. It must be output that they already wrote at
 * the baseline, so that the model's code cannot take a source file out of the snapshots.
 */
export async function skipLargeOutput(
  run: GoalRun,
  before: string,
  written: readonly Change[],
): Promise<void> {
  const { journal, snapshots, workspace, checkOutput } = run;
  const { byproducts, startTree, reference, unstored } = journal.state;
  const sizeOf = ({ path }: Change): number =>
    lstatSync(onDisk(workspace, path), { throwIfNoEntry: false })?.size ?? 0;
  const isLarge = (changes: readonly Change[]): boolean =>
    changes.reduce((sum, change) => sum + sizeOf(change), 0) >= LARGE_BYTES;
  const repeated = written.filter((change) => change.status !== "deleted" && checkOutput.includes(change));
  if (!startTree || !reference || !isLarge(repeated)) return;

  const original = new Set((await snapshots.list(startTree)).flatMap((path) => [path, ...foldersOf(path)]));
  const edited = new Set((await snapshots.changes(reference, before)).map(({ path }) => path));
  /** The outermost folder that the checks have made for a file, or else the file. */
  const placeOf = (path: string): string => foldersOf(path).find((folder) => !original.has(folder)) ?? path;
  const places = new Set(byproducts.filter((path) => !(original.has(path) && edited.has(path))).map(placeOf));
  const output = repeated.filter(({ path }) => places.has(placeOf(path)));
  if (!isLarge(output)) return;

  const paths = [...new Set(output.map(({ path }) => placeOf(path)))];
  journal.record({ type: "output.unstored", paths: [...unstored, ...paths] });
  warnOf(journal)(
    `The checks write much to ${someOf(paths)} each time, so later snapshots leave that out. Add it to .gitignore.`,
  );
}
