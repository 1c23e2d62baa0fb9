import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseEvents } from "../support/command.ts";
import { scratch } from "../support/scratch.ts";
import { acting, bash } from "../support/script.ts";
import { FIX, RUN_TINY, until, world } from "../support/world.ts";

/** Holds the run in mid-command until the test makes the file `go`. */
const HOLD = bash("touch held; until test -e go; do sleep 0.05; done");

test("say reaches the model at its next step, while several terminals watch the same events", async () => {
  const w = await world({ script: acting([HOLD, FIX]) });
  const running = w.cli(...RUN_TINY, "--json");
  await until(() => w.has("held"));
  const [following, attached] = [w.cli("log", "-f", "--json"), w.cli("attach")];
  await new Promise((resolve) => attached.stdout.once("data", resolve));
  expect((await w.cli("say", "the answer", "is 42")).stdout).toContain("at its next step");
  w.write({ go: "" });

  const { stdout, exitCode } = await running;
  expect(exitCode).toBe(0);
  expect(w.server.requests[2].last).toContain("the answer is 42");
  expect((await following).stdout).toBe(stdout);
  expect(await attached).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/you: the answer[\s\S]*done/),
  });
});

test("pause ends a run from another terminal, however deep its state folder lies", async () => {
  const home = join(scratch(), "deep".repeat(40));
  const w = await world({ script: acting([HOLD, FIX]), env: { UNTILDONE_HOME: home } });
  const running = w.cli(...RUN_TINY);
  await until(() => w.has("held"));
  const folder = w.runFolder(readdirSync(join(home, "runs"))[0]);
  expect([folder, join(folder, "socket")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  expect(await w.cli("stop")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("untildone resume"),
  });
  expect((await running).exitCode).toBe(130);
  expect([existsSync(join(folder, "socket")), readdirSync(join(home, "locks"))]).toEqual([false, []]);
  expect((await w.cli("pause")).stdout).toContain("had already ended");
  expect((await w.cli("resume")).exitCode).toBe(0);
});

test("what is said before and after a kill reaches the model once each, after the interrupted call's result", async () => {
  const w = await world({ script: acting([HOLD, FIX]) });
  const running = w.cli(...RUN_TINY);
  await until(() => w.has("held"));
  await w.cli("say", "said before");
  running.kill("SIGKILL");
  await running;
  await w.cli("say", "said after");
  expect((await w.cli("resume")).exitCode).toBe(0);
  expect(w.server.requests[2].text.match(/was interrupted|said \w+(?<=before|after)/g)).toEqual([
    "was interrupted",
    "said before",
    "said after",
  ]);
});

test("a stopped watcher does not hold up the run, and misses no event", async () => {
  const w = await world({ script: acting([HOLD, { ...FIX, text: "word ".repeat(20_000) }]) });
  const running = w.cli(...RUN_TINY);
  await until(() => w.has("held"));
  const attached = w.cli("attach", "--json");
  let heard = false;
  attached.stdout.once("data", () => (heard = true));
  await until(async () => (await w.cli("say", "hello")) && heard);
  attached.kill("SIGSTOP");
  w.write({ go: "" });
  expect((await running).exitCode).toBe(0);
  attached.kill("SIGCONT");
  const seen = parseEvents((await attached).stdout);
  expect(seen).toEqual((await w.events()).slice(seen[0].seq - 1));
});

test("leaving attach leaves the run going, and attach says so when the process dies", async () => {
  const w = await world({ script: acting([HOLD]) });
  const running = w.cli(...RUN_TINY);
  await until(() => w.has("held"));
  const [leaving, staying] = [w.cli("attach"), w.cli("attach")];
  await Promise.all(
    [leaving, staying].map(({ stdout }) => new Promise((resolve) => stdout.once("data", resolve))),
  );
  leaving.kill("SIGINT");
  expect((await leaving).exitCode).toBe(0);
  expect((await w.status()).status).toBe("running");
  running.kill("SIGKILL");
  expect(await staying).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("untildone resume") });
});

test("a kill in a long command does not give its time back", async () => {
  const w = await world({ script: acting([HOLD]) });
  const running = w.cli(...RUN_TINY, "--max-time", "10m");
  await until(() => w.has("held"));
  const { seconds } = (await w.status()).spent;
  await until(async () => (await w.status()).spent.seconds > seconds);
  running.kill("SIGKILL");
  await running;
  expect((await w.status()).spent.seconds).toBeGreaterThan(seconds);
});
