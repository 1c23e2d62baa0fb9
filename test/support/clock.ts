import { readFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { globSync } from "tinyglobby";
import { onTestFinished, vi } from "vitest";
import { parseEvents } from "./command.ts";

const { setTimeout: realSleep, setImmediate } = timers;
/** Promises and sockets get their turn after each step. */
const STEP_MS = 500;
const OF_WAITS = /^(run\.waiting|wait\.finished|run\.ended)$/;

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
  // Vitest replaces the global timers alone.
  timers.setTimeout = sleep;
  syncBuiltinESMExports();
  onTestFinished(() => {
    timers.setTimeout = realSleep;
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
      while (!(await Promise.race([ended, realSleep(50)]))) {
        for (const end of openWaits(w)) await advanceTo(end);
      }
      return running;
    },
  };
}

/** The `setTimeout` of node:timers/promises, on the global timers. */
function sleep(ms, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** When the open waits of the world's runs end. Asking `status` this often would cost more than the run. */
function openWaits(w) {
  return globSync("runs/*/journal.jsonl", { cwd: w.env.UNTILDONE_HOME, absolute: true })
    .map((journal) => parseEvents(readFileSync(journal, "utf8")).findLast(({ type }) => OF_WAITS.test(type)))
    .filter((event) => event?.type === "run.waiting")
    .map(({ until }) => Date.parse(until));
}
