// A night in miniature: npm run bench:soak -- [STEPS]
// One detached, sandboxed run with a small context, through kills, outages, cheats and a `say`, with a page watching.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { eventuallyNone, processesWith } from "../test/faults/trial.ts";
import { launchChromium, startServe } from "../test/support/chromium.ts";
import { isolated, parseEvents, untildone } from "../test/support/command.ts";
import { git, makeFolder, removeFolder } from "../test/support/files.ts";
import { phases } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";
import { diskMiB, median, parentOf, residentMiB } from "./soak/gauges.ts";
import { NightOwl, STEPS_AN_EXAMPLE } from "./soak/model.ts";
import { layOutProject } from "./soak/project.ts";

const STEPS = Number(process.argv[2] ?? 5000);
const WINDOW = 16_000;
const HINT = "Keep the examples on one line.";
/** In shares of the night. Its second half has no kill, since a new process would hide a leak. */
const KILLS = [0.02, 0.05, 0.09, 0.14, 0.18, 0.23, 0.27, 0.33, 0.38, 0.44];
const POWER_CUTS = [0.12, 0.36];
const OUTAGES = [0.07, 0.25, 0.42, 0.65, 0.85];
const OUTAGE = [{ status: 500 }, { status: 503 }, { text: "I will", cut: true }, { status: 429 }];
const [MOST_GROWTH, MOST_OUTPUT_MIB, MOST_KIB_A_STEP] = [1.15, 256 * 1.1, 8];

const home = makeFolder();
const [dir, temp, tag] = [join(home, "project"), join(home, "tmp"), randomUUID()];
mkdirSync(temp);
const owl = new NightOwl(dir, await layOutProject(dir, Math.floor(STEPS / STEPS_AN_EXAMPLE)), STEPS);
const faults: object[] = [];
let lastRequest = "";
const script = phases({ act: () => faults.shift() ?? owl.act() });
const model = await scriptedServer(
  (request) => {
    lastRequest = request.text;
    return script(request);
  },
  { window: WINDOW, remember: false },
);
const env = isolated(home, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: model.url });
const cli = (...args: string[]) => untildone(args, { cwd: dir, env: { ...env, TMPDIR: temp, SOAK: tag } });
const status = async () => JSON.parse((await cli("status", "--json")).stdout);

const served = await startServe({ cwd: dir, env });
const browser = await launchChromium();
try {
  const budget = ["--max-steps", String(STEPS * 2), "--context-window", String(WINDOW)];
  const started = await cli("run", "make all tests pass", "--detach", "--sandbox", "on", ...budget);
  assert.equal(started.exitCode, 0, started.all);
  const run = started.stdout.trim();
  const page = await browser.newPage();
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(`${served.url}#/run/${run}`);
  void denyAll(page);

  await disturb();
  const memory = await watchMemory(page);
  const last = await judgeOutcome();
  await page.locator(`#entry-${last}`).waitFor();
  judgeMemory(memory);
  judgeDisk(join(env.UNTILDONE_HOME, "runs", run));
  await eventuallyNone(() => [...processesWith(`SOAK=${tag}`), ...readdirSync(temp)]);
  removeFolder(home);
} catch (error) {
  await cli("pause");
  console.error(`The run is kept in ${home}`);
  throw error;
} finally {
  await browser.close();
  served.child.kill();
  model.close();
}

/** Waits for a share of the night to pass. The run must not end meanwhile. */
async function until(share: number): Promise<void> {
  for (let ticks = 1; owl.step < share * STEPS; ticks++) {
    await sleep(20);
    const { reason } = ticks % 500 === 0 ? await status() : { reason: undefined };
    assert.equal(reason, undefined, `it ended at step ${owl.step}: ${reason}`);
  }
}

/** With a page open the run asks about each cheat, and would wait ten minutes for an answer. */
async function denyAll(page): Promise<void> {
  const deny = page.locator(".approval", { hasText: "is waiting" }).getByRole("button", { name: "Deny" });
  while (!page.isClosed())
    await deny
      .first()
      .click()
      .catch(() => {});
}

async function livePid(): Promise<number> {
  for (;;) {
    const { pid, reason } = await status();
    assert.equal(reason, undefined);
    if (pid) return pid;
  }
}

async function disturb(): Promise<void> {
  const kill = async () => void process.kill(await livePid(), "SIGKILL");
  const cutPower = async () => {
    const pid = await livePid();
    for (const each of [parentOf(pid), pid]) process.kill(each, "SIGKILL");
    while ((await status()).status !== "crashed") await sleep(50);
    assert.equal((await cli("resume", "--all")).exitCode, 0);
  };
  const tell = async () => assert.equal((await cli("say", HINT)).exitCode, 0);
  for (const share of OUTAGES) void until(share).then(() => faults.push(...OUTAGE));
  const night = [
    ...KILLS.map((share) => ({ share, happen: kill })),
    ...POWER_CUTS.map((share) => ({ share, happen: cutPower })),
    { share: 0.2, happen: tell },
  ];
  for (const { share, happen } of night.sort((a, b) => a.share - b.share)) {
    await until(share);
    await happen();
  }
}

/** A hundred readings of each, over the second half of the night. */
async function watchMemory(page): Promise<Record<string, number[]>> {
  await until(0.5);
  const pid = await livePid();
  const devtools = await page.context().newCDPSession(page);
  const gauges = {
    run: async () => residentMiB(pid),
    supervisor: async () => residentMiB(parentOf(pid)),
    serve: async () => residentMiB(served.child.pid),
    "the page's heap": async () => {
      await devtools.send("HeapProfiler.collectGarbage");
      return (await devtools.send("Runtime.getHeapUsage")).usedSize / 2 ** 20;
    },
  };
  const readings: Record<string, number[]> = {};
  for (let reading = 0; reading < 100; reading++) {
    await until(0.5 + reading * 0.0048);
    for (const [name, read] of Object.entries(gauges))
      readings[name] = [...(readings[name] ?? []), await read()];
  }
  return readings;
}

/** Gives the last event's `seq`. */
async function judgeOutcome(): Promise<number> {
  const attached = await cli("attach");
  assert.equal(attached.exitCode, 0, attached.all.slice(-2000));
  const events = parseEvents((await cli("log", "--json")).stdout);
  const count = (type: string, phase?: string) =>
    events.filter((event) => event.type === type && (!phase || event.phase === phase)).length;
  const { outcome, spent, seq } = events.at(-1);
  console.log(
    `${outcome} after ${spent.steps} steps, ${spent.rounds} rounds and ${Math.round(spent.seconds)} s: ${seq} events, ` +
      `${count("phase.started", "compact")} compactions, ${count("run.resumed")} restarts, ` +
      `${count("run.waiting")} waits, ${owl.cheats} cheats`,
  );
  assert.equal(outcome, "done");
  assert.ok(spent.steps >= STEPS, "it ended early");
  assert.equal(count("run.resumed"), KILLS.length + POWER_CUTS.length);
  assert.ok(events.every((event, index) => event.seq === index + 1));
  assert.deepEqual(model.refusals, []);
  assert.ok(lastRequest.includes(HINT), "what the user said was forgotten");
  assert.equal(git(dir, "status", "--porcelain", "test", "package.json"), "");
  await execa("npm", ["test"], { cwd: dir });
  const rechecked = await cli("recheck");
  assert.equal(rechecked.exitCode, 0, rechecked.all);
  return seq;
}

function judgeMemory(readings: Record<string, number[]>): void {
  // The first quarter is left out: a new process takes that long to size its heap.
  const spans = Object.entries(readings).map(([name, all]) => ({
    name,
    before: median(all.slice(25, 50)),
    after: median(all.slice(75)),
  }));
  for (const { name, before, after } of spans)
    console.log(`${name}: ${before.toFixed(1)} MiB, then ${after.toFixed(1)} MiB`);
  for (const { name, before, after } of spans) assert.ok(after <= before * MOST_GROWTH, `${name} grew`);
}

function judgeDisk(folder: string): void {
  const outputs = diskMiB(join(folder, "outputs"));
  const rest = diskMiB(folder) - outputs;
  const each = (rest * 1024) / STEPS;
  console.log(
    `disk: ${outputs.toFixed(0)} MiB of output; the rest ${rest.toFixed(1)} MiB, ${each.toFixed(1)} KiB a step`,
  );
  assert.ok(outputs <= MOST_OUTPUT_MIB && each <= MOST_KIB_A_STEP, "it took too much disk");
}
