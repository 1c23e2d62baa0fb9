import { setTimeout as sleep } from "node:timers/promises";
import { threadOf } from "../../schema/fold/threads.ts";
import type { TrackedRun } from "./stored-run.ts";

const POLL_MS = 100;
/** An agent tells us of a call as it makes it, or just after. */
const REPORT_DELAY_MS = 400;
/** Of the time, where each look is a scan of all files. */
const SCANNING_SHARE = 1 / 10;

/**
 * Does a turn of an agent program that reports its calls. We cannot hold a call back for a snapshot, so we look
 * at the files while it thinks: a change that no call follows closely is not counted as the agent's.
 */
export function followAgent<T>(run: TrackedRun, turn: () => Promise<T>): Promise<T> {
  const { journal, snapshots, tracker } = run;
  const ended = new AbortController();
  let reports = 0;

  async function lookWhileItThinks(): Promise<void> {
    const [seen, from] = [reports, journal.state.tree];
    if (from === null || threadOf(journal.state).open.length > 0) return;
    const began = performance.now();
    const tree = await snapshots.takeIfChanged();
    const rest = (performance.now() - began) / SCANNING_SHARE;
    await sleep(tree === from ? rest : REPORT_DELAY_MS, undefined, { signal: ended.signal });
    if (tree !== from && reports === seen) await tracker.disown(from, tree);
  }

  async function poll(): Promise<void> {
    while (!ended.signal.aborted) {
      // The snapshot at the end of the turn meets any fault that lasts.
      await sleep(POLL_MS, undefined, { signal: ended.signal })
        .then(lookWhileItThinks)
        .catch(() => {});
    }
  }

  return tracker.during("command", async () => {
    const stopListening = journal.subscribe(({ type }) => {
      if (type === "tool.started" || type === "tool.finished") reports++;
      if (type === "tool.finished") tracker.catchUp().catch(() => {});
    });
    const polling = poll();
    try {
      return await turn();
    } finally {
      stopListening();
      ended.abort();
      await polling;
    }
  });
}
