import { Outage } from "../agent/worker.ts";
import type { LiveRun } from "../phases/context.ts";
import { isSentBack } from "../phases/hooks/around-done.ts";
import { turnOf, untilOutOfTime } from "../phases/turn.ts";
import { wait } from "../phases/wait.ts";
import { compact } from "../phases/work.ts";
import type { End } from "./ending.ts";

/** One turn of a conversation: the inner loop until the model replies, with no checks and no machine. */
export async function converse(run: LiveRun): Promise<End> {
  for (;;) {
    try {
      // A compaction that the user asked for is a turn of its own.
      if (run.journal.state.compaction === "due") {
        await compact(run);
        return { outcome: "replied" };
      }
      run.journal.record({ type: "phase.started", phase: "act" });
      const end = await untilOutOfTime(run, () => run.worker.act(turnOf(run)));
      if (end === "replied" && !(await isSentBack(run))) return { outcome: "replied" };
      if (end === "budget") return { outcome: "exhausted" };
      if (end === "crowded") await compact(run);
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      await wait(run);
    }
  }
}
