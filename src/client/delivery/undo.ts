import type { Change } from "../../schema/changes.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { withoutRunsChanges } from "../../workspace/tracking/authorship.ts";
import { followBranch } from "../../workspace/tracking/branch.ts";
import { finishRestore, restoreTree } from "../../workspace/tracking/files.ts";
import { holdRun } from "../stored/hold.ts";
import { changingTurns, type Turn } from "./turns.ts";

export interface LastTurn extends Turn {
  run: string;
}

export interface UndoneTurn {
  /** The snapshot of what was there before. */
  from: string;
  changes: Change[];
  /** Files that keep lines which are, or may be, the user's. */
  kept: string[];
}

/** Of these runs' turns, the one that changed files last. */
export function lastTurnOf(runs: readonly string[]): LastTurn | undefined {
  return runs
    .flatMap((run) => changingTurns(new RunFolder(run)).map((turn) => ({ ...turn, run })))
    .sort((a, b) => a.time.localeCompare(b.time))
    .at(-1);
}

/** Takes the turn's changes out of the files. What the user has changed since stays. */
export function undoTurn({ run: id, seq, since }: LastTurn): Promise<UndoneTurn> {
  return holdRun(new RunFolder(id), async (run) => {
    const { journal, snapshots } = run;
    await followBranch(run);
    await finishRestore(run);
    let kept: string[] = [];
    const target = async (): Promise<string> => {
      const { tree, mixed, uncertain } = await withoutRunsChanges(journal.state, snapshots, since);
      kept = [...new Set([...mixed, ...uncertain])];
      return tree;
    };
    const from = await restoreTree(run, target, "user");
    journal.record({ type: "changes.undone", since: seq });
    return { from, changes: await snapshots.changes(from, journal.state.tree ?? from), kept };
  });
}
