import { markActive } from "../../extensions/trust/active-periods.ts";
import type { JournalFile } from "../../store/journal.ts";
import { capOutputs } from "../../store/output-cap.ts";
import { reserveSpace } from "../../store/reserve.ts";
import { Clock } from "./clock.ts";
import { whenDiskFills } from "./full-disk.ts";
import { recordTime, startHeartbeat } from "./heartbeat.ts";
import { keepAwake } from "./keep-awake.ts";
import { whenWorkspaceGoes } from "./workspace-gone.ts";

/** All that goes on beside a process's work, for as long as it lasts. */
export interface Monitors {
  outOfTime: AbortSignal;
  /** Aborts when the disk is full, or the workspace is gone. */
  cannotWork: AbortSignal;
  /** Makes room for the last events, even on a full disk. */
  freeReserve(): void;
  stop(): void;
}

export function startMonitors(journal: JournalFile): Monitors {
  const { state, folder } = journal;
  const endShift = markActive(state);
  const clock = new Clock(state.spent.seconds, state.budget.time);
  journal.elapsed = () => clock.seconds();
  // The rules read the time from the journal, so it must be there before any phase is cut short.
  clock.deadline.addEventListener("abort", () => recordTime(journal));
  const freeReserve = reserveSpace(folder);
  const stops = [
    endShift,
    () => clock.stop(),
    startHeartbeat(journal),
    capOutputs(journal),
    keepAwake(),
    freeReserve,
  ];
  return {
    outOfTime: clock.deadline,
    cannotWork: AbortSignal.any([whenDiskFills(journal), whenWorkspaceGoes(journal)]),
    freeReserve,
    stop(): void {
      for (const stop of stops) stop();
    },
  };
}
