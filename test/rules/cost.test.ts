import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { storeBytes } from "../../src/workspace/snapshots/prune.ts";
import { FIX, RUN_TINY, TINY, world } from "../support/in-process.ts";
import { acting, rounds, write } from "../support/script.ts";

test("a fix that takes one round runs the suite three times", async () => {
  const w = await world({ script: acting([FIX]) });
  const { exitCode } = await w.cli(
    "run",
    "make the answer right",
    "--verify",
    `echo >> ${w.home}/runs; sh check.sh`,
  );
  expect([exitCode, readFileSync(join(w.home, "runs"), "utf8").length]).toEqual([0, 3]);
});

test.for([
  ["one file", "head -c 5000000 /dev/urandom > bundle.bin"],
  ["a new name each time", "rm -rf out; mkdir out; head -c 5000000 /dev/urandom > out/app.$$.bin"],
])("large output that the checks write as %s is stored twice, not once a round", async ([, build]) => {
  const w = await world({
    files: { ...TINY, "check.sh": `${build}\n${TINY["check.sh"]}` },
    script: acting(rounds([1, 2, 42].map((answer) => write("answer.txt", `${answer}\n`)))),
  });
  expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
  expect(storeBytes(join(w.runFolder((await w.status()).run), "snapshots.git"))).toBeLessThan(11e6);
  expect((await w.cli("recheck")).exitCode).toBe(0);
});

test("a source file whose name begins like the large output's does not bring that back into the snapshots", async () => {
  const w = await world({
    files: { ...TINY, "check.sh": `head -c 5000000 /dev/urandom > bundle\n${TINY["check.sh"]}` },
    script: acting(rounds([write("answer.txt", "1\n"), write("bundle.md", ""), write("answer.txt", "42\n")])),
  });
  expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
  expect((await w.events()).filter(({ type }) => type === "output.unstored")).toHaveLength(1);
});
