// How long the page takes to open a run of 100,000 events: npm run build && npx tsx bench/page.ts [EVENTS] [FOLDER]
// The real command makes the run, against the scripted server. That takes minutes, so a FOLDER keeps it for next time.
// Each opening has a new server and a new tab.

import assert from "node:assert/strict";
import { existsSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { placeAfter } from "../src/store/journal-reader.ts";
import { launchChromium, startServe } from "../test/support/chromium.ts";
import { isolated, untildone } from "../test/support/command.ts";
import { commitAll, makeFolder, removeFolder, writeFiles } from "../test/support/files.ts";
import { call, phases, write } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";

const EVENTS = Number(process.argv[2] ?? 100_000);
const KEPT = process.argv[3] && resolve(process.argv[3]);
const TIMES = 7;
// A step of a request, a reply, four writes of four events each, and three reads of two.
const EVENTS_IN_A_STEP = 24;

const PROJECT = {
  "count.txt": "0\n",
  "notes.txt": "A line about as long as a line of code, so that results have a usual size.\n".repeat(20),
  "GOAL.md": "---\nchecks:\n  - { run: cat count.txt, metric: { at_least: 1000000000 } }\n---\nCount.\n",
};

const home = KEPT || makeFolder();
const dir = join(home, "project");

let count = 0;
const raise = () => [
  write("count.txt", `${++count}\n`),
  call("read_file", { path: "notes.txt", limit: count + 20 }),
];
const step = () => ({
  text: `Raising the count from **${count}**.`,
  calls: [raise(), raise(), raise(), raise()[0]].flat().flatMap(({ calls }) => calls),
});
const model = await scriptedServer(phases({ act: step }), { remember: false });
const options = {
  cwd: dir,
  env: isolated(home, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: model.url }),
};
const browser = await launchChromium();

try {
  if (!existsSync(dir)) await makeRun();
  // What another build has cached is of no use. Its budget is spent, so it only ends again.
  else await untildone(["resume"], options);
  const { run, status, reason } = JSON.parse((await untildone(["status", "--json"], options)).stdout);
  assert.equal(status, "exhausted", reason);
  const journal = join(options.env.UNTILDONE_HOME, "runs", run, "journal.jsonl");
  const { seq, offset } = placeAfter(journal, Number.POSITIVE_INFINITY);
  console.log(`${seq} events, journal ${(offset / 1e6).toFixed(1)} MB`);

  await measure("once it has ended", run, seq);
  const saved = join(journal, "../view.json");
  renameSync(saved, `${saved}.aside`);
  await measure("with no saved view, as while it is live", run, seq);
  renameSync(`${saved}.aside`, saved);
} finally {
  await browser.close();
  model.close();
  if (!KEPT) removeFolder(home);
}

async function measure(when, run, seq) {
  const times = [];
  while (times.length < TIMES) times.push(await timeToOpen(run, seq));
  times.sort((a, b) => a - b);
  console.log(`${when}: median ${Math.round(times[TIMES >> 1])} ms, slowest ${Math.round(times.at(-1))} ms`);
}

async function makeRun() {
  writeFiles(dir, PROJECT);
  commitAll(dir);
  const steps = String(Math.ceil(EVENTS / EVENTS_IN_A_STEP));
  await untildone(["run", "GOAL.md", "--max-steps", steps, "--context-window", "32k"], options);
}

/** From asking for the page until its charts, and the run's last event, have been painted. */
async function timeToOpen(run, seq) {
  const { url, child } = await startServe(options);
  const page = await browser.newPage();
  try {
    const startedAt = performance.now();
    await page.goto(`${url}#/run/${run}`);
    await page.locator(`#entry-${seq}`).waitFor();
    await page.locator("svg.timeline").waitFor();
    await page.evaluate("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))");
    return performance.now() - startedAt;
  } finally {
    await page.close();
    child.kill();
    await child;
  }
}
