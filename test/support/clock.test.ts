import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { simulatedClock } from "./clock.ts";

test("dates, timers and sleeps all follow the simulated clock", async () => {
  const clock = simulatedClock();
  const [date, uptime] = [Date.now(), performance.now()];
  const woken = [];
  setTimeout(() => woken.push("timer"), 3000_000);
  void sleep(3300_000).then(() => woken.push("sleep"));
  void sleep(7200_000).then(() => woken.push("too soon"));
  await clock.advance(3600);
  expect(woken).toEqual(["timer", "sleep"]);
  expect(Math.min(Date.now() - date, performance.now() - uptime)).toBeGreaterThan(3599_000);
});

test("a simulated sleep can be aborted", async () => {
  simulatedClock();
  const stop = new AbortController();
  const sleeping = sleep(3600_000, undefined, { signal: stop.signal });
  stop.abort(new Error("Paused"));
  await expect(sleeping).rejects.toThrow("Paused");
});
