import { expect, test } from "vitest";
import { trial, undisturbedFiles } from "./trial.ts";

const KILLS = 25;

test.runIf(process.platform === "linux")(
  "after 25 kills at seeded instants, and provider faults, every run ends as an undisturbed one does",
  { timeout: 600_000 },
  async () => {
    const files = await undisturbedFiles();
    expect(files["tally.txt"]).toBe("tally: one two three four\n");
    let [kills, faults] = [0, 0];
    for (let seed = 1; kills < KILLS; seed++) {
      const counts = await trial(seed, KILLS - kills, files).catch((cause) => {
        throw new Error(`Seed ${seed}: ${cause.message}`, { cause });
      });
      kills += counts.killedAfter.length;
      faults += counts.faults;
    }
    expect(faults).toBeGreaterThan(0);
  },
);

test.runIf(process.platform === "linux")(
  "so does a run with three attempts",
  { timeout: 600_000 },
  async () => {
    const { killedAfter } = await trial(4, 5, await undisturbedFiles(), 3);
    expect(killedAfter.length).toBeGreaterThan(0);
  },
);
