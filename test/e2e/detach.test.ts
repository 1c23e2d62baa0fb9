import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { supervise } from "../../src/run/supervisor/supervise.ts";
import { CLI, parseEvents } from "../support/command.ts";
import { writeFiles } from "../support/files.ts";
import { acting, bash, call } from "../support/script.ts";
import { FIX, isAlive, RUN_TINY, TINY, until, world } from "../support/world.ts";

const SLOW = bash("touch held; sleep 600");

/** A world whose detached runs end with the test. */
async function detachedWorld(options) {
  const w = await world(options);
  onTestFinished(async () => {
    for (const { run, status } of JSON.parse((await w.cli("list", "--all", "--json")).stdout))
      if (status === "running" || status === "waiting") await w.cli("pause", run);
  });
  const holder = (id, lock) => Number(readFileSync(join(w.runFolder(id), lock), "utf8"));
  return { ...w, pursuer: (id) => holder(id, "lock"), supervisor: (id) => holder(id, "supervisor.lock") };
}

const lastOf = async (following) => parseEvents((await following).stdout).at(-1);

test("a detached run prints its id, is restarted after a kill, and leaves no process", async () => {
  const w = await detachedWorld({ script: acting([SLOW, FIX]) });
  const { stdout: id, stderr, exitCode } = await w.cli(...RUN_TINY, "--detach");
  expect([exitCode, stderr]).toEqual([0, expect.stringMatching(/sh check.sh[\s\S]*untildone attach/)]);
  await until(() => w.has("held"));
  const supervisor = w.supervisor(id);
  process.kill(w.pursuer(id), "SIGKILL");
  expect(await lastOf(w.cli("log", "-f", "--json", id))).toMatchObject({
    type: "run.ended",
    outcome: "done",
  });
  await until(() => !isAlive(supervisor));
});

test("a mistake found before a detached run has started reaches the user, and leaves no run", async () => {
  const w = await detachedWorld();
  for (const [args, message] of [
    [["run", "missing.md"], "missing.md"],
    [["run", "mend it", "--verify", "no-such-program"], "cannot start"],
  ]) {
    expect(await w.cli(...args, "--detach")).toMatchObject({
      exitCode: 2,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  }
  expect((await w.cli("list", "--json")).stdout).toBe("[]");
});

test("five crashes with no new step end as failed, with the cause, and one notification", async () => {
  let crashing = true;
  const w = await detachedWorld({
    script: acting([], ({ headers }) => {
      if (!crashing) return FIX;
      process.kill(w.pursuer(headers["x-untildone-run"]), "SIGKILL");
      return { hang: true };
    }),
  });
  w.settings({ notify: "cat >> ../told.jsonl" });
  await w.cli(...RUN_TINY, "--detach");
  const ending = await lastOf(w.cli("log", "-f", "--json"));
  expect(ending).toMatchObject({ outcome: "failed", reason: expect.stringMatching(/5 times.*SIGKILL/) });
  expect(parseEvents(w.read("../told.jsonl"))).toEqual([ending]);
  expect(w.server.requests.filter(({ phase }) => phase === "act")).toHaveLength(5);

  crashing = false;
  expect((await w.cli("resume", "--max-steps", "2")).exitCode).toBe(0);
});

test("a hung process is killed, and the run goes on in a new one", async () => {
  const w = await detachedWorld({ script: acting([SLOW, FIX]) });
  for (const [name, value] of Object.entries(w.env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const run = "0123456789";
  const overrides = { checks: [{ run: "sh check.sh" }] };
  const request = {
    kind: "goal",
    workspace: w.dir,
    source: { objective: "mend it" },
    settings: {},
    overrides,
  };
  const supervising = supervise({ run, request }, { tell() {}, command: CLI, hungSeconds: 5 });
  await until(() => w.has("held"));
  const hung = w.pursuer(run);
  process.kill(hung, "SIGSTOP");
  await supervising;
  expect([isAlive(hung), w.read("answer.txt"), (await w.status()).status]).toEqual([false, "42\n", "done"]);
});

test("an answer sets a blocked run going again in the background", async () => {
  const w = await detachedWorld({
    script: acting([call("report_blocked", { reason: "Which number?" }), FIX]),
  });
  const [started] = parseEvents((await w.cli(...RUN_TINY, "--detach", "--json")).stdout);
  expect(await lastOf(w.cli("log", "-f", "--json"))).toMatchObject({ run: started.run, outcome: "blocked" });
  expect((await w.cli("say", "It is 42")).stdout).toContain("goes on");
  expect((await w.cli("attach")).exitCode).toBe(0);
  expect(w.server.requests[2].text).toContain("It is 42");
});

test("after a shutdown, resume --all picks up what was running, and never what was paused", async () => {
  const w = await detachedWorld({ git: false, files: {}, script: acting([SLOW, SLOW, SLOW, FIX]) });
  const ids = {};
  for (const name of ["paused", "crashed-then-paused", "running"]) {
    writeFiles(join(w.dir, name), TINY);
    const id = (await w.cli("-C", name, ...RUN_TINY, "--detach")).stdout;
    ids[name] = id;
    await until(() => w.has(`${name}/held`));
    const pids = [w.supervisor(id), w.pursuer(id)];
    if (name !== "paused") {
      process.kill(pids[0], "SIGTERM");
      await until(() => !pids.some(isAlive));
    }
    if (name !== "running") await w.cli("pause", id);
  }
  const resumed = parseEvents((await w.cli("resume", "--all", "--json")).stdout);
  expect(resumed).toMatchObject([{ run: ids.running, resumed: true }]);
  expect((await w.cli("attach", ids.running)).exitCode).toBe(0);
  expect((await w.cli("resume", "--all")).stdout).toBe("No run has crashed.");
  expect((await w.cli("resume", "--all", ids.paused)).exitCode).toBe(2);
});
