import { readFileSync, utimesSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { JournalFile } from "../../src/store/journal.ts";
import { capOutputs } from "../../src/store/output-cap.ts";
import { Outputs } from "../../src/store/outputs.ts";
import { RunFolder } from "../../src/store/run-folder.ts";
import { scratch } from "../support/scratch.ts";

test("past the cap the oldest outputs go while the run lives, and each says so", () => {
  vi.stubEnv("UNTILDONE_HOME", scratch());
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = new RunFolder(RunFolder.newId());
  folder.create();
  const [journal, outputs] = [new JournalFile(folder), new Outputs(folder.outputs)];
  const stop = capOutputs(journal, 25_000);
  const ids = ["1", "2", "3", "4"];
  for (const output of ids) {
    outputs.keep(output, "x".repeat(10_000));
    utimesSync(outputs.pathOf(output), Number(output), Number(output));
    journal.record({
      type: "tool.finished",
      thread: "main",
      call: output,
      name: "bash",
      ok: true,
      text: "",
      output,
    });
  }
  const [removed, whole] = [expect.stringContaining("was removed"), "x".repeat(10_000)];
  expect(ids.map((id) => readFileSync(outputs.pathOf(id), "utf8"))).toEqual([removed, removed, whole, whole]);
  stop();
  journal.close();
});
