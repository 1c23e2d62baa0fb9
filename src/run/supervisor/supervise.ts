import { setTimeout as sleep } from "node:timers/promises";
import type { RunState } from "../../schema/fold/state.ts";
import { loadRun } from "../../store/checkpoint.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { unlessMissing } from "../../util/errors.ts";
import { holderOf, isLocked, type Lock, takeLock } from "../../util/lock.ts";
import type { Subprocess } from "../../util/spawn.ts";
import { COMMAND, type Order, type Report, startRole } from "./roles.ts";
import { watchProcess } from "./watchdog.ts";

const MAX_CRASHES = 5;
/** An earlier supervisor gives way when its backoff ends. */
const HANDOVER_MS = 10_000;

export interface Supervision {
  /** Hears once that the run has started, or why it has not. */
  tell(report: Report): void;
  /** Aborts when the machine shuts down. The run is left as crashed, for `resume --all` to find. */
  shutdown?: AbortSignal;
  command?: string;
  hungSeconds?: number;
  backoffSeconds?: number;
}

/** Keeps a run in a process until it has an ending. */
export async function supervise(first: Order, supervision: Supervision): Promise<void> {
  const { tell, shutdown, command = COMMAND, hungSeconds = 60, backoffSeconds = 0.25 } = supervision;
  const folder = new RunFolder(first.run);
  const again: Order = {
    run: first.run,
    request: { kind: "resume", settings: {}, overrides: {} },
    onlyIfCrashed: true,
  };
  let child: Subprocess | undefined;
  let lock: Promise<Lock | undefined> | undefined;
  let hasTold = false;
  const tellOnce = (report: Report): void => {
    if (!hasTold) tell(report);
    hasTold = true;
  };
  const release = async (): Promise<void> => (await lock)?.release();
  const onReport = (report: Report): void => {
    if (report.type === "opened")
      lock ??= takeLock(folder.supervisorLock, String(process.pid), HANDOVER_MS).catch(() => undefined);
    else if (report.type === "ended") void release();
    else if (report.type !== "alive") tellOnce(report);
  };
  shutdown?.addEventListener("abort", () => child?.kill("SIGKILL"));

  try {
    for (let order = first, crashes = 0, steps = 0; !shutdown?.aborted; order = again) {
      child = startRole("pursue", order, command);
      const cause = await watchProcess(child, hungSeconds, onReport);
      if (!lock)
        return tellOnce({ type: "refused", reason: `The run's process ended before it began: ${cause}` });

      const state = orphaned(folder);
      if (!state || shutdown?.aborted) return;
      crashes = state.spent.steps > steps ? 1 : crashes + 1;
      steps = state.spent.steps;
      if (crashes >= MAX_CRASHES) return await giveUp(folder, cause);
      await sleep(backoffSeconds * 1000 * 2 ** (crashes - 1));
      if (!orphaned(folder)) return;
    }
  } finally {
    tellOnce({ type: "started" });
    await release();
  }
}

/** The run's state, if it is still there, has no ending, and has not been resumed by someone else. */
function orphaned(folder: RunFolder): RunState | undefined {
  const state = unlessMissing(() => loadRun(folder).state);
  const isTaken = state && isLocked(folder.lock) && holderOf(folder.lock) === String(state.pid);
  return state && !state.ending && !isTaken ? state : undefined;
}

async function giveUp(folder: RunFolder, cause: string): Promise<void> {
  const { atRest, endAbruptly } = await import("../at-rest.ts");
  const reason = `The run's process died ${MAX_CRASHES} times with no new step. The last time, ${cause}.`;
  await atRest(folder, (journal) => endAbruptly(journal, "failed", reason));
}
