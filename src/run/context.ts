import type { RunContext } from "../phases/context.ts";
import { extensionsOf } from "../phases/extensions.ts";
import type { Journal } from "../store/journal.ts";
import { Outputs } from "../store/outputs.ts";
import { ChangeTracker } from "../workspace/tracking/tracker.ts";

type Parts = Pick<RunContext, "shell" | "snapshots" | "supplied" | "audience" | "pausing"> & {
  outOfTime: AbortSignal;
};

/** Puts together what the phases of a run, or of one of its attempts, work with. */
export async function contextOf(journal: Journal, { outOfTime, ...parts }: Parts): Promise<RunContext> {
  const { shell, snapshots } = parts;
  const tracker = new ChangeTracker({ journal, snapshots }, () => shell.isBusy);
  const { halted, ...extensions } = await extensionsOf(journal, shell, tracker);
  const pausing = AbortSignal.any([parts.pausing, halted]);
  return {
    ...parts,
    ...extensions,
    journal,
    workspace: journal.state.workspace,
    tracker,
    outputs: new Outputs(journal.folder.outputs),
    pausing,
    working: AbortSignal.any([pausing, outOfTime]),
  };
}
