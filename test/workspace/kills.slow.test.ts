import { once } from "node:events";
import { readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { execa } from "execa";
import { expect, test } from "vitest";
import { Snapshots } from "../../src/workspace/snapshots.ts";
import { ROOT } from "../support/command.ts";
import { scratch } from "../support/scratch.ts";
import { contents, MANY, project } from "./disk.ts";

const DELAYS_MS = [0, 4, 9, 15, 25, 40, 60, 90];

/** Gives a function that does `work` with the project's snapshots in a process, and kills that after a delay. */
function killing({ home, store, dir }, work) {
  const outfile = join(home, "child.cjs");
  const source = `import { Snapshots } from "./src/workspace/snapshots.ts";
    const snapshots = new Snapshots(${JSON.stringify(store)}, ${JSON.stringify(dir)});
    console.log("begun");
    ${work};`;
  buildSync({ stdin: { contents: source, resolveDir: ROOT }, bundle: true, platform: "node", outfile });
  return async (delay) => {
    const child = execa(process.execPath, [outfile], { reject: false });
    await once(child.stdout, "data");
    await sleep(delay);
    child.kill("SIGKILL");
    expect((await child).stderr).toBe("");
  };
}

test.for(["first", "later"])("after a kill in a %s snapshot, the next one is whole", async (which) => {
  const p = project(MANY);
  const takeAndDie = killing(p, "snapshots.take()");
  await p.snapshots.take();
  for (const delay of DELAYS_MS) {
    if (which === "first") rmSync(p.store, { recursive: true, maxRetries: 10 });
    p.write(
      Object.fromEntries(
        Object.keys(MANY)
          .slice(100)
          .map((path) => [path, `${path} ${delay}`]),
      ),
    );
    await takeAndDie(delay);
    const [after, copy] = [new Snapshots(p.store, p.dir), scratch()];
    await after.export(await after.take(), copy);
    expect(contents(copy)).toEqual(contents(p.dir));
  }
});

test("the mark that a killed git leaves on a new pack does not block the same snapshot", async () => {
  const p = project(MANY, { git: false });
  const tree = await p.snapshots.take();
  const packs = join(p.store, "objects", "pack");
  const [index, pack] = readdirSync(packs).sort();
  renameSync(join(packs, index), join(packs, pack.replace(".pack", ".keep")));
  rmSync(join(p.store, "start.json"));
  expect(await p.snapshots.take()).toBe(tree);
});

test("a kill in a restore leaves every file whole, and running it again finishes it", async () => {
  const p = project({ ...MANY, "swapped/inside": "", other: "" }, { git: false });
  const [wanted, to] = [contents(p.dir), await p.snapshots.take()];
  for (const path of ["swapped", "other"]) rmSync(p.at(path), { recursive: true });
  p.write({
    swapped: "",
    "other/inside": "",
    ...Object.fromEntries(Object.keys(MANY).map((path) => [path, "new"])),
  });
  const [wrecked, from] = [contents(p.dir), await p.snapshots.take()];
  const restoreAndDie = killing(p, `snapshots.restore("${from}", "${to}")`);
  for (const delay of DELAYS_MS.slice(3)) {
    await restoreAndDie(delay);
    const halfway = contents(p.dir);
    for (const path of Object.keys(MANY)) expect([wanted[path], wrecked[path]]).toContain(halfway[path]);
    await p.snapshots.restore(from, to);
    expect(contents(p.dir)).toEqual(wanted);
    await p.snapshots.restore(to, from);
  }
});
