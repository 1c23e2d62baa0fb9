import type { Change } from "../../workspace/snapshots.ts";
import { familyOf } from "../../workspace/tracking/outputs.ts";

/**
 * Learns which files the checks write every time that they run, such as a report or a bundle. A file that they
 * changed only once, as a formatter does, is source: the next change to it may be anyone's.
 */
export class CheckOutput {
  /** The paths and families of paths that changed in the last two runs of the checks. */
  #runs: [Set<string>, Set<string>] = [new Set(), new Set()];

  /** Notes what changed while the checks ran once. */
  learn(changes: readonly Change[]): void {
    const keys = changes.flatMap((change) => [change.path, keyOf(change)]);
    this.#runs = [this.#runs[1], new Set(keys)];
  }

  includes(change: Change): boolean {
    return this.#runs.every((run) => run.has(change.path) || run.has(keyOf(change)));
  }
}

function keyOf({ path, status }: Change): string {
  return status === "modified" ? path : familyOf(path);
}
