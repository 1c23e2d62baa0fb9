import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inhibitor, keepAwake } from "../../src/run/monitors/keep-awake.ts";
import { scratch } from "../support/scratch.ts";
import { isAlive, until } from "../support/world.ts";

test("each system gets its own inhibitor, and one without systemd gets none", () => {
  const programs = [inhibitor("darwin", false), inhibitor("linux", true), inhibitor("linux", false)];
  expect(programs.map(([program]) => program)).toEqual(["caffeinate", "systemd-inhibit", undefined]);
});

test("the inhibitor runs until it is released", async () => {
  const file = join(scratch(), "pid");
  const release = keepAwake(["sh", "-c", 'echo $$ > "$0"; exec "$@"', file]);
  const pid = await until(() => existsSync(file) && Number(readFileSync(file, "utf8")));
  expect(isAlive(pid)).toBe(true);
  release();
  await until(() => !isAlive(pid));
});
