// How long a run's processes and temporary folder outlast a `kill -9`, on Linux: npx tsx bench/orphans.ts
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { policyOf } from "../src/phases/permissions/sandbox-policy.ts";
import { anyMarked } from "../src/process/lifeline.ts";
import type { Scratch } from "../src/process/sandbox/backend.ts";
import { Sandbox } from "../src/process/sandbox/sandbox.ts";
import { Shell } from "../src/process/shell.ts";

const KILLS = 10;
const MOST_MS = 2000;

const [, script = "", role] = process.argv;
await (role === undefined ? measure() : live(role === "sandbox"));

async function measure(): Promise<void> {
  for (const kind of ["no sandbox", "sandbox"]) {
    let slowest = 0;
    for (let kill = 0; kill < KILLS; kill++) {
      const victim = fork(script, [kind]);
      const [{ temp, mark }] = await once(victim, "message");
      if (!anyMarked(mark)) throw new Error("Nothing was running.");
      const killedAt = performance.now();
      victim.kill("SIGKILL");
      while (existsSync(temp) || anyMarked(mark)) await sleep(10);
      slowest = Math.max(slowest, performance.now() - killedAt);
    }
    console.log(`${kind.padEnd(12)} all gone within ${slowest.toFixed(0)} ms, the slowest of ${KILLS} kills`);
    if (slowest > MOST_MS) process.exitCode = 1;
  }
}

/** Leaves twenty processes that ignore SIGTERM, half of them outside their group. */
async function live(sandboxed: boolean): Promise<void> {
  const cwd = process.cwd();
  const open = (scratch: Scratch): Promise<Sandbox> =>
    Sandbox.open(policyOf({ workspace: cwd, settings: {} }), scratch, console.error);
  const run = `bench${process.pid}`;
  const shell = new Shell({ run, openSandbox: sandboxed ? open : undefined });
  const line = "trap '' TERM; for i in {1..10}; do sleep 600 & setsid sleep 600 & done";
  await shell.run({ line, cwd, purpose: "tool", timeoutSeconds: 60, signal: new AbortController().signal });
  process.send?.({ temp: shell.temp, mark: `UNTILDONE_MARK_${run}=` });
}
