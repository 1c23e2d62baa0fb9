import { idleAfter } from "../../machine/stall.ts";
import { takeSnapshot } from "../files.ts";
import type { LiveRun } from "../run.ts";
import { runChecks } from "./checks.ts";

/** Runs the checks. A spent time budget does not stop it: the work may just have been finished. */
export async function verify(run: LiveRun): Promise<void> {
  const { journal } = run;
  journal.record({ type: "phase.started", phase: "verify" });
  const tree = await takeSnapshot(run, "verify");
  const verdict = await runChecks(run, tree, run.pausing);
  journal.record({
    type: "verify.finished",
    round: journal.state.spent.rounds,
    ...verdict,
    idle: idleAfter(journal.state, tree),
  });
}
