import { UsageError } from "../../config/errors.ts";
import { whyCannotStart } from "../../verify/cannot-start.ts";
import { finishRestore, takeSnapshot } from "../files.ts";
import type { LiveRun } from "../run.ts";
import { runChecks } from "./checks.ts";
import { untilOutOfTime } from "./turn.ts";

/** Learns how things stand before any money is spent. */
export async function prepare(run: LiveRun): Promise<void> {
  const { journal } = run;
  journal.record({ type: "phase.started", phase: "prepare" });
  await finishRestore(run);
  const tree = await takeSnapshot(run, journal.state.startTree ? "resume" : "start");
  if (journal.state.stage !== "between" && journal.state.baseline) return;

  await untilOutOfTime(run, async () => {
    const verdict = await runChecks(run, tree, run.working);
    for (const { name, exit_code, digest } of journal.state.spent.steps === 0 ? verdict.results : []) {
      const why = whyCannotStart(exit_code, digest);
      if (why)
        throw new UsageError(
          `The check "${name}" cannot start: ${why}\nInstall what it needs, or give another: --verify "COMMAND"`,
        );
    }
    journal.record({ type: "baseline.finished", ...verdict });
  });
}
