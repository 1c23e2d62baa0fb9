import fc from "fast-check";
import { expect, test } from "vitest";
import { FIRST_LIMITS, HangTimer } from "../../src/checks/hangs.ts";

/** Runs tests of these lengths one after another, and gives the time at which the check was stopped, if it was. */
function simulate(lengths, limits) {
  const timer = new HangTimer(limits);
  let now = 0;
  for (const [index, length] of lengths.entries())
    for (const end = now + length; now < end; now += 5)
      if (timer.look(new Map([[`test ${index}`, 0]]), now)) return { stoppedAt: now, limits: timer.limits };
  timer.look(new Map(), now);
  return { limits: timer.limits };
}

test("an endless test is stopped after a minute, and a long suite of quick tests never is", () => {
  expect(simulate([5, Number.POSITIVE_INFINITY], FIRST_LIMITS).stoppedAt).toBe(65);
  expect(simulate(Array(500).fill(30), FIRST_LIMITS).stoppedAt).toBeUndefined();
});

test("a suite of many slow tests is stopped only once", () => {
  const lengths = Array(20).fill(400);
  expect(simulate(lengths, simulate(lengths, FIRST_LIMITS).limits).stoppedAt).toBeUndefined();
});

test("the time for which a runner says that a test has run counts", () => {
  expect(new HangTimer(FIRST_LIMITS).look(new Map([["a", 60]]), 0)).toBe(60);
});

test("any suite that ends is let end within six runs, and is never stopped after that", () => {
  const ends = fc.property(fc.array(fc.integer({ min: 1, max: 1800 }), { maxLength: 12 }), (lengths) => {
    let run = simulate(lengths, FIRST_LIMITS);
    for (let runs = 1; run.stoppedAt && runs < 6; runs++) run = simulate(lengths, run.limits);
    expect(run.stoppedAt).toBeUndefined();
    expect(simulate(lengths, run.limits).stoppedAt).toBeUndefined();
  });
  fc.assert(ends, { seed: 1, numRuns: 100 });
});
