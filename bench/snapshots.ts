// Times snapshots of a generated repository: npx tsx bench/snapshots.ts [FILES]
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { Snapshots } from "../src/workspace/snapshots.ts";

const FILES = Number(process.argv[2] ?? 20_000);
const REPEATS = 5;
const EDITS = 10;

const home = realpathSync(mkdtempSync(join(tmpdir(), "untildone-bench-")));
const workspace = join(home, "project");
const fileAt = (n: number): string =>
  join(workspace, `p${Math.floor(n / 600)}`, `m${Math.floor(n / 20)}`, `f${n}.ts`);
const git = (...args: string[]): unknown =>
  execaSync(
    "git",
    ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args],
    {
      cwd: workspace,
    },
  );

let stores = 0;
const fresh = (): Snapshots => new Snapshots(join(home, `store-${stores++}`), workspace);

async function report(what: string, work: (repeat: number) => Promise<unknown>): Promise<void> {
  const seconds: number[] = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const began = performance.now();
    await work(repeat);
    seconds.push((performance.now() - began) / 1000);
  }
  const [least, , median, , most] = seconds.sort((a, b) => a - b).map((value) => value.toFixed(3));
  console.log(`${what.padEnd(36)} ${median} s (${least} to ${most})`);
}

try {
  for (let n = 0; n < FILES; n++) {
    mkdirSync(dirname(fileAt(n)), { recursive: true });
    writeFileSync(fileAt(n), `export const value${n} = ${n};\n`.repeat(60));
  }
  console.log(`${FILES} files, 20 to a folder; median of ${REPEATS}`);
  await report("start, no repository", () => fresh().take());
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message=Start");
  await report("start, loose objects", () => fresh().take());
  git("gc", "--quiet");
  await report("start, packed objects (as cloned)", () => fresh().take());

  const snapshots = fresh();
  const trees = [await snapshots.take()];
  await report(`round, ${EDITS} files changed`, async (repeat) => {
    for (let n = 0; n < EDITS; n++) appendFileSync(fileAt((repeat * EDITS + n) % FILES), "// changed\n");
    trees.push(await snapshots.take());
  });
  await snapshots.takeIfChanged();
  await report("1,000 looks at unchanged files", async () => {
    for (let n = 0; n < 1000; n++) await snapshots.takeIfChanged();
  });
  snapshots.stopWatching();
  await report("restore of one round", () => snapshots.restore(trees.pop() ?? "", trees.at(-1) ?? ""));
} finally {
  rmSync(home, { recursive: true, force: true });
}
