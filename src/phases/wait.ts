import { setTimeout as sleep } from "node:timers/promises";
import type { RunContext } from "./context.ts";

/** Short enough to notice that the wall clock has jumped, as it does when a laptop wakes. */
const NAP_MS = 5000;

/** Waits out an outage, until the time that is in the journal. */
export async function wait({ journal, working }: RunContext): Promise<"over"> {
  const until = Date.parse(journal.state.waiting?.until ?? "");
  while (Date.now() < until) {
    await sleep(Math.min(NAP_MS, until - Date.now()), undefined, { signal: working }).catch(() =>
      working.throwIfAborted(),
    );
  }
  journal.record({ type: "wait.finished" });
  return "over";
}
