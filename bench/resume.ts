// How long `status` and `resume` take on a crashed run of 100,000 events: npm run bench:resume
// The real command makes the run, against the scripted server, so its journal and checkpoint are genuine.

import assert from "node:assert/strict";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isolated, untildone } from "../test/support/command.ts";
import { commitAll, makeFolder, removeFolder, writeFiles } from "../test/support/files.ts";
import { phases, write } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";

const EVENTS = Number(process.argv[2] ?? 100_000);
const CALLS_IN_A_STEP = 20;
const TIMES = 7;

const home = makeFolder();
const dir = join(home, "project");
// The number is the check's metric, and rises with the work, so that the run never stalls.
writeFiles(dir, {
  "count.txt": "0\n",
  "GOAL.md":
    "---\nchecks:\n  - { run: cat count.txt, metric: { at_least: 1000000000 } }\n  - test -e end\n---\nCount.\n",
});
commitAll(dir);

let count = 0;
let onRequest = () => false;
const step = () => ({
  calls: Array.from({ length: CALLS_IN_A_STEP }, () => write("count.txt", `${++count}\n`).calls[0]),
});
const script = phases({ act: step });
const server = await scriptedServer((request) => {
  server.requests.length = 0;
  return onRequest() ? { hang: true } : script(request);
});
const env = isolated(home, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: server.url });
const cli = (args) => untildone(args, { cwd: dir, env });

try {
  // A call to `write` is four events.
  await killAtRequest(
    ["run", "GOAL.md", "--max-steps", "1M", "--context-window", "32k"],
    () => count * 4 >= EVENTS,
  );
  const folder = join(env.UNTILDONE_HOME, "runs", readdirSync(join(env.UNTILDONE_HOME, "runs"))[0]);
  const size = (name) => statSync(join(folder, name)).size;
  const { stdout } = await cli(["log", "--json"]);
  console.log(
    `${stdout.split("\n").length} events, journal ${(size("journal.jsonl") / 1e6).toFixed(1)} MB, checkpoint ${Math.round(size("checkpoint.json") / 1e3)} kB`,
  );

  await report("status", async () => {
    const startedAt = performance.now();
    assert.equal(JSON.parse((await cli(["status", "--json"])).stdout).status, "crashed");
    return performance.now() - startedAt;
  });
  await report("resume, to its first request", () => killAtRequest(["resume"], () => true));
  await report("the same with no checkpoint", () => {
    rmSync(join(folder, "checkpoint.json"), { force: true });
    return killAtRequest(["resume"], () => true);
  });
} finally {
  server.close();
  removeFolder(home);
}

/** Gives the milliseconds from the start of the command to the request at which it was killed. */
async function killAtRequest(args, isTime) {
  const startedAt = performance.now();
  const child = cli(args);
  let taken = 0;
  onRequest = () => {
    if (!isTime()) return false;
    taken = performance.now() - startedAt;
    return child.kill("SIGKILL");
  };
  const { all } = await child;
  assert.ok(taken, `The run ended by itself:\n${all.slice(-1000)}`);
  return taken;
}

async function report(name, measure) {
  const times = [];
  while (times.length < TIMES) times.push(await measure());
  times.sort((a, b) => a - b);
  console.log(`${name}: median ${Math.round(times[TIMES >> 1])} ms, slowest ${Math.round(times.at(-1))} ms`);
}
