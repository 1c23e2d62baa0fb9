import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/in-process.ts";
import { acting, write } from "../support/script.ts";

test("list shows a run that has ended from an older build's checkpoint, as it would from the journal", async () => {
  const w = await world({ script: acting([write("answer.txt", "42\n")]) });
  await w.cli("run", "answer", "--verify", "sh check.sh");
  const status = await w.status();
  const path = join(w.runFolder(status.run), "checkpoint.json");
  writeFileSync(path, readFileSync(path, "utf8").replace(/"fold":"\w*"/, '"fold":"older"'));
  expect(JSON.parse((await w.cli("list", "--json")).stdout)).toEqual([status]);
});
