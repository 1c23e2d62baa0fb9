import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { readJournal } from "../../../src/store/journal-reader.ts";
import { RunFolder } from "../../../src/store/run-folder.ts";
import { readSavedView, saveView, viewOf } from "../../../src/surfaces/replay/views.ts";
import { EMPTY_VIEW, reduce } from "../../../src/surfaces/view/view.ts";
import { acting } from "../../support/script.ts";
import { FIX, RUN_TINY, until, world } from "../../support/world.ts";

async function endedRun() {
  const w = await world({ script: acting([FIX]) });
  await w.cli(...RUN_TINY);
  vi.stubEnv("UNTILDONE_HOME", w.env.UNTILDONE_HOME);
  onTestFinished(() => vi.unstubAllEnvs());
  return { w, folder: new RunFolder((await w.status()).run) };
}

const eventsOf = (folder) => Array.from(readJournal(folder.journal), ({ event }) => event);

/** Spaces make a journal long, and leave its events as they are. */
function lengthen(folder, bytes) {
  writeFileSync(
    folder.journal,
    readFileSync(folder.journal, "utf8").replace(/\n$/, `${" ".repeat(bytes)}\n`),
  );
}

test("a saved view goes on as the journal does, and is passed over once it is of another, or far behind", async () => {
  const { folder } = await endedRun();
  saveView(folder.id);
  const whole = readFileSync(folder.journal, "utf8");
  const last = eventsOf(folder).at(-1);
  expect(readSavedView(folder.id).place).toEqual({ seq: last.seq, offset: Buffer.byteLength(whole) });

  const warning = { ...last, seq: last.seq + 1, type: "run.warned", message: "later" };
  appendFileSync(folder.journal, `${JSON.stringify(warning)}\n`);
  const expected = eventsOf(folder).reduce((view, event) => reduce(view, { event }), EMPTY_VIEW);
  expect(expected.warnings).toContain("later");
  expect(reduce(readSavedView(folder.id).view, { event: eventsOf(folder).at(-1) })).toEqual(expected);
  expect(viewOf(folder.id)).toEqual(expected);

  lengthen(folder, whole.length);
  expect(readSavedView(folder.id)).toBeUndefined();
  for (const other of [whole.replace("answer right", "answer wrong"), whole.replace(/[^\n]*\n$/, "")]) {
    writeFileSync(folder.journal, other);
    expect(readSavedView(folder.id)).toBeUndefined();
  }
});

test.for([[[]], [["--detach"]]])(
  "only a long run saves its view when it ends: resume %s",
  async ([flags]) => {
    const { w, folder } = await endedRun();
    expect(existsSync(folder.file("view.json"))).toBe(false);
    lengthen(folder, 5_000_000);
    expect((await w.cli("resume", ...flags)).exitCode).toBe(0);
    await until(() => existsSync(folder.file("view.json")));
    const { value: view } = JSON.parse(readFileSync(folder.file("view.json"), "utf8")).checkpoint;
    expect(view.run).toMatchObject({ seq: eventsOf(folder).length, ending: { outcome: "done" } });
  },
);
