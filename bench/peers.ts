// Runs untildone, Pi and Codex in turns against one scripted server, and prints docs/measurements.md's tables.
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { behaviour } from "./peers/behaviour.ts";
import { installContenders, NODE_VERSION } from "./peers/contenders.ts";
import { isolate, isolated } from "./peers/isolation.ts";
import { rounds } from "./peers/rounds.ts";
import { size } from "./peers/size.ts";
import { start } from "./peers/start.ts";
import { longRun, sandboxedSteps, steps } from "./peers/steps.ts";
import { type Row, tableOf } from "./peers/table.ts";
import { waiting } from "./peers/waiting.ts";

const MEASURES = { start, steps, sandbox: sandboxedSteps, long: longRun, rounds, waiting };
const NAMES = [...Object.keys(MEASURES), "size", "behaviour"];
const USAGE = `npm run bench -- [MEASURE...] [--scale 0.1] [--repeats 3] [--alone]
  MEASURE    any of ${NAMES.join(", ")} (default: all)
  --scale    multiplies the steps, files and seconds. Only the full size is judged against the targets
  --repeats  of the steps without a sandbox (default: 1)
  --alone    leaves the peers out`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: "string", default: "1" },
    repeats: { type: "string", default: "1" },
    alone: { type: "boolean", default: false },
    help: { type: "boolean" },
  },
});
const [scale, repeats] = [Number(values.scale), Number(values.repeats)];
const chosen = positionals.length > 0 ? positionals : NAMES;
if (values.help || !(scale > 0 && repeats >= 1) || chosen.some((name) => !NAMES.includes(name))) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}

const [us, ...peers] = await installContenders();
const sitting = { us, peers: values.alone ? [] : peers, scale, repeats };

if (isolated) await measure(isolated as Row[]);
else process.exitCode = await isolate(chosen.includes("size") ? await size(sitting) : []);

/** `sizes` were taken outside, since an install needs the registry. */
async function measure(sizes: Row[]): Promise<void> {
  const startedAt = performance.now();
  const rows: Row[] = [];
  for (const [name, take] of Object.entries(MEASURES)) {
    if (!chosen.includes(name)) continue;
    console.error(`Measuring: ${name}`);
    rows.push(...(await take(sitting)));
  }
  rows.push(...sizes);
  if (rows.length > 0) console.log(`\n${tableOf(rows, sitting)}\n`);
  if (chosen.includes("behaviour")) console.log(`${await behaviour(sitting)}\n`);

  const versions = sitting.peers.map(({ name, version }) => `${name} ${version}, `).join("");
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  console.log(
    `${versions}Node ${NODE_VERSION}; ${cpus().length} cores of ${cpus()[0]?.model}; ${seconds} s.`,
  );
  if (scale === 1 && rows.some(({ met }) => met === false)) process.exitCode = 1;
}
