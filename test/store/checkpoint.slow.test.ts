import { readFileSync, statSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { EMPTY_STATE, fold } from "../../src/schema/fold/state.ts";
import { loadRun, saveCheckpoint } from "../../src/store/checkpoint.ts";
import { readJournal } from "../../src/store/journal-reader.ts";
import { RunFolder } from "../../src/store/run-folder.ts";
import { errandModel, FILES, RUN } from "../faults/errand.ts";
import { phases, write } from "../support/script.ts";
import { world } from "../support/world.ts";

async function folderOf(w) {
  vi.stubEnv("UNTILDONE_HOME", w.env.UNTILDONE_HOME);
  onTestFinished(() => vi.unstubAllEnvs());
  return new RunFolder((await w.status()).run);
}

test("a checkpoint taken after any event of a real run is the fold up to it, and leads to the same end", async () => {
  const w = await world({ files: FILES, script: errandModel() });
  await w.cli(...RUN, "--max-steps", "4");
  await w.cli("say", "Carry on");
  expect((await w.cli("resume", "--max-steps", "99")).exitCode).toBe(0);
  const folder = await folderOf(w);
  const [whole, entries] = [readFileSync(folder.journal), [...readJournal(folder.journal)]];
  const end = entries.reduce((state, { event }) => fold(state, event), EMPTY_STATE);
  expect(JSON.parse(readFileSync(folder.checkpoint, "utf8")).checkpoint.state).toEqual(end);

  let folded = EMPTY_STATE;
  for (const { event, after } of entries) {
    folded = fold(folded, event);
    // Each is made from the one before it, so whatever JSON dropped would be missed from then on.
    writeFileSync(folder.journal, whole.subarray(0, after.offset));
    const checkpoint = loadRun(folder);
    expect(checkpoint.state).toEqual(folded);
    writeFileSync(folder.journal, whole);
    saveCheckpoint(folder, { ...checkpoint, state: { ...checkpoint.state, wasRead: true } });
    expect(loadRun(folder)).toMatchObject({ state: { wasRead: true } });
    saveCheckpoint(folder, checkpoint);
    expect(loadRun(folder).state).toEqual(end);
  }
});

test("the checkpoint does not grow with the run", { timeout: 600_000 }, async () => {
  let count = 0;
  const step = () => ({
    calls: Array.from({ length: 5 }, () => write("count.txt", `${++count}\n`).calls[0]),
  });
  const goal =
    "---\nchecks:\n  - { run: cat count.txt, metric: { at_least: 1000000 } }\n  - test -e end\n---\nCount.\n";
  const w = await world({ files: { "count.txt": "0\n", "GOAL.md": goal }, script: phases({ act: step }) });
  expect((await w.cli("run", "GOAL.md", "--max-steps", "300", "--context-window", "8k")).exitCode).toBe(3);
  const folder = await folderOf(w);

  let state = EMPTY_STATE;
  const sizes = Array.from(readJournal(folder.journal), ({ event }) => {
    state = fold(state, event);
    return JSON.stringify(state).length;
  });
  const third = Math.floor(sizes.length / 3);
  const early = Math.max(...sizes.slice(0, third));
  expect(Math.max(...sizes.slice(-third))).toBeLessThan(early * 1.15);
  expect(statSync(folder.checkpoint).size).toBeLessThan(early * 1.15);
});
