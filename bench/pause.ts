// How long the first Ctrl+C takes to pause a run that is in mid-command: npx tsx bench/pause.ts, after a build.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isolated, untildone } from "../test/support/command.ts";
import { commitAll, makeFolder, removeFolder, writeFiles } from "../test/support/files.ts";
import { acting, bash } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";

const TIMES = 10;

for (const sandbox of ["off", "on"]) {
  const times = [];
  for (let time = 0; time < TIMES; time++) times.push(await pauseOnce(sandbox));
  console.log(
    `--sandbox ${sandbox}: paused within ${Math.max(...times).toFixed(0)} ms, the slowest of ${TIMES}`,
  );
}

async function pauseOnce(sandbox) {
  const home = makeFolder();
  const cwd = join(home, "project");
  writeFiles(cwd, { "file.txt": "" });
  commitAll(cwd);
  const server = await scriptedServer(acting([bash("trap '' TERM; touch started; sleep 600")]));
  try {
    const env = isolated(home, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: server.url });
    const run = untildone(["run", "wait", "--verify", "false", "--sandbox", sandbox], { cwd, env });
    while (!existsSync(join(cwd, "started")) && run.exitCode === null) await sleep(10);
    const pressedAt = performance.now();
    run.kill("SIGINT");
    assert.equal((await run).exitCode, 130);
    return performance.now() - pressedAt;
  } finally {
    server.close();
    removeFolder(home);
  }
}
