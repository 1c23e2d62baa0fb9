// Reads 100,000 tests, one in ten failing, in each format. Run with: npx tsx bench/reports.ts
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { SAMPLES, TESTS } from "./reports/samples.ts";

const LIMITS = { seconds: 2, megabytes: 200 };
const folder = mkdtempSync(join(tmpdir(), "untildone-bench-"));

try {
  // Bundled like the product and run once a format, so that the peak memory is that format's and not tsx's.
  const outfile = join(folder, "read.mjs");
  buildSync({
    entryPoints: [join(import.meta.dirname, "reports/read.ts")],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    banner: {
      js: 'import { createRequire as from } from "node:module"; const require = from(import.meta.url);',
    },
  });
  execFileSync(process.execPath, [join(import.meta.dirname, "../scripts/build.mjs"), "--no-types"]);
  cpSync(join(import.meta.dirname, "../dist/probes"), join(folder, "probes"), { recursive: true });

  for (const [index, { name, goesTo, text }] of SAMPLES.entries()) {
    const cwd = join(folder, String(index));
    mkdirSync(cwd);
    writeFileSync(join(cwd, "sample"), text(cwd));
    const read = JSON.parse(execFileSync(process.execPath, [outfile, goesTo], { cwd, encoding: "utf8" }));
    const right = read.tests === TESTS && read.failed === TESTS / 10;
    const within = read.seconds < LIMITS.seconds && read.megabytes < LIMITS.megabytes;
    const verdict = right ? (within ? "" : "over the limit") : `read ${read.failed} failed of ${read.tests}`;
    console.log(
      `${name.padEnd(12)} ${read.seconds.toFixed(2)} s (${read.cpuSeconds.toFixed(2)} s of CPU)  ${Math.round(read.megabytes)} MB  ${verdict}`,
    );
    if (verdict) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
