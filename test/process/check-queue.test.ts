import { availableParallelism } from "node:os";
import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { CheckQueue } from "../../src/process/check-queue.ts";

const NEVER = new AbortController().signal;
const NO_SERVICES = { stop: async () => {} };

/** A check that notes how many ran beside it, and fails as if its port were taken when `needsPort`. */
function checks({ needsPort = false } = {}) {
  const seen = { running: 0, most: 0 };
  async function check() {
    const isAlone = ++seen.running === 1;
    seen.most = Math.max(seen.most, seen.running);
    await turn();
    seen.running--;
    return isAlone || !needsPort ? { exitCode: 0, output: "" } : { exitCode: 1, output: "listen EADDRINUSE" };
  }
  return { seen, check };
}

test("checks run side by side, but not more than the machine can bear", async () => {
  const [queue, { seen, check }] = [new CheckQueue(false), checks()];
  await Promise.all(Array.from({ length: 200 }, () => queue.check(NO_SERVICES, NEVER, check)));
  expect(seen.most).toBeGreaterThan(1);
  expect(seen.most).toBeLessThanOrEqual(Math.max(2, availableParallelism()));
});

test("checks that need the same port all pass, by taking turns", async () => {
  const [queue, { check }] = [new CheckQueue(false), checks({ needsPort: true })];
  const results = await Promise.all(Array.from({ length: 5 }, () => queue.check(NO_SERVICES, NEVER, check)));
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0, 0]);
});

test("one attempt's services stop before another's turn, and one that is stopped leaves the queue", async () => {
  const [queue, log, stop] = [new CheckQueue(true), [], new AbortController()];
  const take = (name, signal = NEVER) =>
    queue.inTurn({ stop: async () => log.push(`stop ${name}`) }, signal, () =>
      turn().then(() => log.push(name)),
    );
  const turns = Promise.allSettled([take("a"), take("b", stop.signal), take("c")]);
  stop.abort();
  await turns;
  expect(log).toEqual(["a", "stop a", "c"]);
});
