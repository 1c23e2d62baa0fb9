import { expect, test } from "vitest";
import { simulatedClock } from "../support/clock.ts";
import { FIX, RUN_TINY, until, world } from "../support/in-process.ts";
import { acting, bash, say } from "../support/script.ts";

const busy = () => acting([], ({ messages }) => bash(`echo ${messages.length}`));

test("work finished on the last allowed step is done", async () => {
  const w = await world({ script: acting([FIX]) });
  expect((await w.cli(...RUN_TINY, "--max-steps", "2")).exitCode).toBe(0);
  expect(w.server.requests).toHaveLength(2);
});

test("steps count across restarts, and resume sets a new total", async () => {
  const w = await world({ script: busy() });
  const first = await w.cli(...RUN_TINY, "--max-steps", "3");
  expect([first.exitCode, first.stdout]).toEqual([3, expect.stringMatching(/resume \w+ --max-steps 6/)]);
  expect((await w.cli("resume")).exitCode).toBe(3);
  expect(w.server.requests).toHaveLength(3);
  expect((await w.cli("resume", "--max-steps", "5")).exitCode).toBe(3);
  expect(w.server.requests).toHaveLength(5);
});

test("the last allowed round may finish, and no other starts", async () => {
  const w = await world({ script: acting([bash("ls"), say("One."), bash("pwd"), say("Two."), FIX]) });
  expect((await w.cli(...RUN_TINY, "--max-rounds", "2")).exitCode).toBe(3);
  expect((await w.status()).spent).toMatchObject({ rounds: 2, steps: 5, cost: null });
});

test("no request is made once the tokens are spent", async () => {
  const w = await world({ script: busy() });
  expect((await w.cli(...RUN_TINY, "--max-tokens", "5k")).exitCode).toBe(3);
  const sizes = (await w.events())
    .filter(({ type }) => type === "reply.received")
    .map(({ usage }) => usage.input + usage.output);
  const { tokens } = (await w.status()).spent;
  expect(tokens).toBeGreaterThanOrEqual(5000);
  expect(tokens - sizes.at(-1)).toBeLessThan(5000);
});

test.for([
  ["request", { hang: true }, (w) => w.server.requests.length === 2],
  ["command", bash("touch begun; sleep 600"), (w) => w.has("begun")],
])("the time budget ends a hanging %s", async ([, hanging, hasBegun]) => {
  const clock = simulatedClock();
  const w = await world({ script: acting([hanging]) });
  const running = w.cli(...RUN_TINY, "--max-time", "1m");
  await until(() => hasBegun(w));
  await clock.advance(60);
  const { exitCode, stdout } = await running;
  expect([exitCode, stdout]).toEqual([3, expect.stringContaining("The budget ran out: 1m")]);
});

test("work finished before the time ran out is still verified", async () => {
  const clock = simulatedClock();
  const w = await world({ script: acting([FIX, { hang: true }]) });
  const running = w.cli(...RUN_TINY, "--max-time", "1m");
  await until(() => w.server.requests.length === 3);
  await clock.advance(60);
  expect((await running).exitCode).toBe(0);
});

test("a check that reads its input or never ends does not hang the run", async () => {
  const w = await world();
  const { stdout } = await w.cli(
    "run",
    "fix it",
    "--verify",
    "cat; sleep 600",
    "--check-timeout",
    "0.3s",
    "--max-rounds",
    "1",
  );
  expect(stdout).toMatch(/exhausted[\s\S]*timed out after 0.3s/);
});
