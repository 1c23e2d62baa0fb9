import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { shellWord } from "../../src/util/format.ts";
import { CLI } from "../support/command.ts";
import { writeFiles } from "../support/files.ts";
import { needs } from "../support/programs.ts";
import { acting, bash } from "../support/script.ts";
import { FIX, isAlive, RUN_TINY, until, world } from "../support/world.ts";

const HOLD = bash("touch held; until test -e go; do sleep 0.05; done");

test("a terminal shows one live line, and closing it does not end the run", async (context) => {
  needs(context, "tmux");
  const w = await world({ script: acting([HOLD, FIX]) });
  const tmux = (...args) =>
    execa("tmux", ["-S", join(w.home, "tmux"), "-f", "/dev/null", ...args], {
      cwd: w.dir,
      env: w.env,
      extendEnv: false,
      reject: false,
    });
  onTestFinished(() => tmux("kill-server"));
  await tmux("new-session", "-d", "-x", "80", "-y", "24", "bash --norc");
  await tmux("send-keys", [process.execPath, CLI, ...RUN_TINY].map(shellWord).join(" "), "Enter");
  const screen = async () => (await tmux("capture-pane", "-p")).stdout;
  await until(async () => w.has("held") && /^act · .*bash touch held/m.test(await screen()));
  expect((await screen()).match(/^\w+ · /gm)).toHaveLength(1);

  const { pid } = await w.status();
  const shell = Number((await tmux("display-message", "-p", "#{pane_pid}")).stdout);
  await tmux("kill-server");
  await until(() => !isAlive(shell));
  w.write({ go: "" });
  await until(() => !isAlive(pid));
  expect((await w.status()).status).toBe("done");
});

test("a second Ctrl+C exits at once, and the run is paused and resumes", async () => {
  const w = await world({ script: acting([HOLD, FIX]) });
  // A git that sticks for as long as the file is there holds up the pause, at its snapshot.
  const git = (await execa("sh", ["-c", "command -v git"])).stdout;
  writeFiles(w.home, {
    "bin/git": `#!/bin/sh\nwhile test -e ${w.home}/stick; do touch ${w.home}/stuck; sleep 0.05; done\nexec ${git} "$@"\n`,
  });
  await execa("chmod", ["+x", join(w.home, "bin/git")]);
  w.env.PATH = `${w.home}/bin:${w.env.PATH}`;
  const running = w.cli(...RUN_TINY);
  await until(() => w.has("held"));
  w.write({ "../stick": "" });
  running.kill("SIGINT");
  await until(() => w.has("../stuck"));
  await until(() => running.kill("SIGINT") === false || running.exitCode !== null);
  expect((await running).exitCode).toBe(130);
  expect(await w.status()).toMatchObject({
    status: "paused",
    reason: expect.stringContaining("second Ctrl+C"),
  });

  await execa("rm", [join(w.home, "stick")]);
  expect((await w.cli("resume")).exitCode).toBe(0);
});

test("time for which the process was stopped is not charged", async () => {
  const w = await world({ script: acting([HOLD, FIX]) });
  const startedAt = performance.now();
  const running = w.cli(...RUN_TINY);
  await until(() => w.has("held"));
  running.kill("SIGSTOP");
  await sleep(3000);
  running.kill("SIGCONT");
  w.write({ go: "" });
  await running;
  const wall = (performance.now() - startedAt) / 1000;
  expect((await w.status()).spent.seconds).toBeLessThan(wall - 2.5);
});

test("status says why a run waits, and until when", async () => {
  const limit = {
    status: 429,
    headers: { "retry-after": "7200" },
    body: { error: { message: "Usage limit" } },
  };
  const w = await world({ script: acting([limit]) });
  w.cli(...RUN_TINY);
  await until(() => w.server.requests.length === 2);
  const { until: end, reason } = await until(async () => (await w.status()).waiting);
  expect(Date.parse(end) - Date.now()).toBeGreaterThan(3_600_000);
  expect(reason).toContain("Usage limit");
  expect((await w.cli("status")).stdout).toMatch(/waiting: until .*\d:\d\d.*Usage limit/);
  expect((await w.cli("pause")).stdout).toContain("paused");
});
