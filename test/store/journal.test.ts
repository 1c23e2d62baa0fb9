import { fdatasyncSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { JournalFile } from "../../src/store/journal.ts";
import { RunFolder } from "../../src/store/run-folder.ts";
import { scratch } from "../support/scratch.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, fdatasyncSync: vi.fn(fs.fdatasyncSync) };
});
afterEach(() => vi.unstubAllEnvs());

const CALL = { thread: "main", call: "1", name: "bash", output: "1" };
const FINISHED = { type: "tool.finished", ...CALL, ok: true, text: "" } as const;
const STARTED = { type: "tool.started", ...CALL, summary: "" } as const;
const flush = vi.mocked(fdatasyncSync);

function open() {
  vi.stubEnv("UNTILDONE_HOME", scratch());
  const folder = new RunFolder(RunFolder.newId());
  folder.create();
  const journal = new JournalFile(folder);
  flush.mockClear();
  return journal;
}

test("a result is on disk before the next effect starts, and at once if none does", async () => {
  const journal = open();
  journal.record(FINISHED);
  journal.record(STARTED);
  expect(flush).toHaveBeenCalledTimes(1);
  await nextTurn();
  expect(flush).toHaveBeenCalledTimes(1);
  journal.record(FINISHED);
  await nextTurn();
  expect(flush).toHaveBeenCalledTimes(2);
  journal.close();
});

test("no effect starts after a result that could not be flushed", async () => {
  const journal = open();
  flush.mockImplementationOnce(() => {
    throw new Error("EIO");
  });
  journal.record(FINISHED);
  await nextTurn();
  expect(() => journal.record(STARTED)).toThrow("EIO");
  expect(journal.state.seq).toBe(1);
  journal.close();
});
