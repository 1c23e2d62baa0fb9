import { syncBuiltinESMExports } from "node:module";
import { setImmediate, setTimeout } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";

const realSleep = setTimeout;
/** Short enough that no step looks like a machine that has slept. */
const STEP_MS = 500;

/**
 * Until the test ends, this process's timers and dates follow a clock that runs as usual, and that the test can
 * put forward. Other processes and the times of files keep the real time. Call it before making the world.
 */
export function simulatedClock() {
  vi.useFakeTimers({
    toFake: ["Date", "performance", "setTimeout", "clearTimeout", "setInterval", "clearInterval"],
    shouldAdvanceTime: true,
    advanceTimeDelta: 5,
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.useRealTimers();
    syncBuiltinESMExports();
  });

  async function advanceTo(time) {
    while (Date.now() < time) {
      vi.advanceTimersByTime(Math.min(STEP_MS, time - Date.now()));
      await setImmediate();
    }
  }

  return {
    /** Call it once the run is waiting: a request or a command that is under way would time out. */
    advance: (seconds) => advanceTo(Date.now() + seconds * 1000),

    /** Gives the result of a command of the world `w`, having skipped each wait that its run announced. */
    async skipWaits(w, running) {
      const ended = running.then(() => true);
      while (!(await Promise.race([ended, realSleep(20)]))) {
        const { waiting } = JSON.parse((await w.cli("status", "--json")).stdout || "{}");
        if (waiting) await advanceTo(Date.parse(waiting.until));
      }
      return running;
    },
  };
}
