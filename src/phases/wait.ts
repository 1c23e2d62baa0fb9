import { setTimeout as sleep } from "node:timers/promises";
import type { RunContext } from "./context.ts";
import { untilOutOfTime } from "./turn.ts";

/** Short enough to notice that the wall clock has jumped, as it does when a laptop wakes. */
const NAP_MS = 5000;

export async function wait(run: RunContext): Promise<void> {
  const { journal, working } = run;
  const until = Date.parse(journal.state.waiting?.until ?? "");
  await untilOutOfTime(run, async () => {
    while (Date.now() < until) {
      await sleep(Math.min(NAP_MS, until - Date.now()), undefined, { signal: working }).catch(() =>
        working.throwIfAborted(),
      );
    }
  });
  journal.record({ type: "wait.finished" });
}
