import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { shellIn } from "./harness.ts";

test("gigabytes of output keep memory flat, and the log has a cap and both ends", async () => {
  const folder = scratch();
  const logPath = join(folder, "log");
  const before = process.memoryUsage.rss();
  let [chunks, peak] = [0, before];
  const onOutput = () => {
    if (chunks++ % 500 === 0) peak = Math.max(peak, process.memoryUsage.rss());
  };
  const line = "echo first; yes 0123456789 | head -c 2200000000; echo last";
  const { output } = await shellIn(folder).sh(line, { logPath, onOutput });
  expect(peak - before).toBeLessThan(300e6);
  expect(output.length).toBeLessThan(200_000);
  expect(output).toMatch(/^first\n.*bytes cut.*last\n$/s);
  expect(statSync(logPath).size).toBeLessThan(17e6);
  expect(readFileSync(logPath, "utf8").endsWith("last\n")).toBe(true);
});
