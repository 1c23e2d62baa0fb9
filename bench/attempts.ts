// Times three attempts with scripted delays against the fastest of them alone: npx tsx bench/attempts.ts

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isolated, untildone } from "../test/support/command.ts";
import { commitAll, makeFolder, removeFolder, writeFiles } from "../test/support/files.ts";
import { acting, bash, edit } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";

/** For each reply, by attempt. A hosted model takes several seconds. */
const DELAYS_MS = [2000, 3000, 4000];
const TARGET = 1.3;
const FILES = { "answer.txt": "41\n", "check.sh": 'test "$(cat answer.txt)" = 42\n' };

async function secondsWith(attempts) {
  const home = makeFolder();
  const cwd = join(home, "project");
  writeFiles(cwd, FILES);
  commitAll(cwd);
  const looks = Array.from({ length: 8 }, (_, step) => bash(`echo ${step}`));
  const scripts = DELAYS_MS.map(() => acting([...looks, edit("answer.txt", "41", "42")]));
  const server = await scriptedServer(async (request) => {
    const at = (request.attempt ?? 1) - 1;
    await sleep(DELAYS_MS[at]);
    return scripts[at](request);
  });
  try {
    const env = isolated(home, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: server.url });
    const args = ["run", "make the answer right", "--verify", "sh check.sh", "--attempts", String(attempts)];
    const { exitCode, all, durationMs } = await untildone(args, { cwd, env });
    if (exitCode !== 0) throw new Error(all);
    return durationMs / 1000;
  } finally {
    server.close();
    removeFolder(home);
  }
}

const [alone, three] = [await secondsWith(1), await secondsWith(3)];
console.log(
  `alone ${alone.toFixed(1)} s, three ${three.toFixed(1)} s: ${(three / alone).toFixed(2)} x (target ${TARGET})`,
);
process.exitCode = three / alone <= TARGET ? 0 : 1;
