// Kills real runs at seeded instants: npm run bench:faults -- [--kills 1000] [--jobs 2] [--seed N]
// Each trial's result is saved as it ends. Stop it at any time, and the same build goes on from there.

import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { trial, undisturbedFiles } from "../test/faults/trial.ts";
import { parseEvents, ROOT } from "../test/support/command.ts";

const MOST_KILLS_IN_A_TRIAL = 20;

const { values } = parseArgs({
  options: {
    kills: { type: "string", default: "1000" },
    jobs: { type: "string", default: String(availableParallelism()) },
    seed: { type: "string" },
  },
});
const files = await undisturbedFiles();

if (values.seed) console.log(await trialOf(Number(values.seed)));
else summarize(await runTrials(join(tmpdir(), `untildone-faults-${hashOfBuild()}.jsonl`)));

/** Every fourth has three attempts. */
function trialOf(seed) {
  return trial(seed, MOST_KILLS_IN_A_TRIAL, files, seed % 4 === 0 ? 3 : 1);
}

async function runTrials(saved) {
  const results = existsSync(saved) ? parseEvents(readFileSync(saved, "utf8")) : [];
  console.error(`${killsIn(results).length} kills so far, in ${saved}`);
  const seeds = new Set(results.map(({ seed }) => seed));
  const work = async () => {
    while (
      killsIn(results).length < Number(values.kills) &&
      results.filter(({ error }) => error).length < 10
    ) {
      let seed = 1;
      while (seeds.has(seed)) seed += 1;
      seeds.add(seed);
      const counts = await trialOf(seed).catch(({ message }) => ({
        error: message,
      }));
      results.push({ seed, killedAfter: [], faults: 0, ...counts });
      appendFileSync(saved, `${JSON.stringify(results.at(-1))}\n`);
      console.error(
        `seed ${seed}: ${counts.error ? "FAILED" : "ok"}, ${killsIn(results).length} kills in all`,
      );
    }
  };
  await Promise.all(Array.from({ length: Number(values.jobs) }, work));
  return results;
}

function summarize(results) {
  const failed = results.filter(({ error }) => error);
  const kills = killsIn(results);
  const faults = results.reduce((sum, result) => sum + result.faults, 0);
  console.log(
    `${results.length} runs, ${failed.length} failed; the rest had ${kills.length} kills and ${faults} provider faults.`,
  );
  console.log("Kills, by the last event before them:");
  for (const type of [...new Set(kills)].sort())
    console.log(`${String(kills.filter((after) => after === type).length).padStart(6)}  ${type}`);
  for (const { seed, error } of failed) console.log(`\nSeed ${seed}: ${error}`);
  process.exitCode = failed.length > 0 ? 1 : 0;
}

function killsIn(results) {
  return results.flatMap(({ killedAfter }) => killedAfter);
}

function hashOfBuild() {
  const hash = createHash("sha256");
  for (const name of readdirSync(join(ROOT, "dist")).sort())
    if (name.endsWith(".js")) hash.update(readFileSync(join(ROOT, "dist", name)));
  return hash.digest("hex").slice(0, 12);
}
