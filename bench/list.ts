// Times the first `list` after an upgrade against a later one: npx tsx bench/list.ts

import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isolated, parseEvents, untildone } from "../test/support/command.ts";
import { makeFolder, removeFolder, writeFiles } from "../test/support/files.ts";
import { acting } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";

const [RUNS, EVENTS] = [20, 50_000];
const home = makeFolder();
const server = await scriptedServer(acting([]));
try {
  const cwd = join(home, "project");
  writeFiles(cwd, { "a.txt": "" });
  const env = isolated(home, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: server.url });
  const cli = (...args) => untildone(args, { cwd, env, reject: true });
  await cli("exec", "hello");

  const runs = join(env.UNTILDONE_HOME, "runs");
  const [first] = readdirSync(runs);
  const journal = join(runs, first, "journal.jsonl");
  const { v, seq, time, run, elapsed } = parseEvents(readFileSync(journal, "utf8")).at(-1);
  const tick = (at) =>
    `${JSON.stringify({ v, seq: seq + at + 1, time, run, elapsed, type: "run.ticked" })}\n`;
  appendFileSync(journal, Array.from({ length: EVENTS }, (_, at) => tick(at)).join(""));
  await cli("exec", "--continue", "again");
  for (let copy = 1; copy < RUNS; copy++)
    cpSync(join(runs, first), join(runs, String(copy).padStart(10, "0")), { recursive: true });

  const seconds = async () => (await cli("list", "--all")).durationMs / 1000;
  await seconds();
  const usual = await seconds();
  for (const id of readdirSync(runs)) {
    const path = join(runs, id, "checkpoint.json");
    writeFileSync(path, readFileSync(path, "utf8").replace(/"fold":"\w+"/, '"fold":"older"'));
  }
  const upgraded = await seconds();
  console.log(
    `${RUNS} runs of ${EVENTS} events: ${usual.toFixed(2)} s, and ${upgraded.toFixed(2)} s after an upgrade`,
  );
} finally {
  server.close();
  removeFolder(home);
}
