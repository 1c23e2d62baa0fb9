import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needs } from "../support/programs.ts";
import { acting, bash, say } from "../support/script.ts";
import { FIX, RUN_TINY, TINY, world } from "../support/world.ts";

test("the sandbox's view is kept from round to round, until a protected file is replaced", async (context) => {
  needs(context, "bwrap");
  const look = (n: number) =>
    bash(`echo ${n} > n.txt; readlink /proc/self/ns/mnt; test -w a.test.js || echo sealed`);
  const saveAgain = () => {
    // As an editor does. The bytes are the same, so no snapshot differs.
    w.write({ "a.tmp": "test()\n" });
    renameSync(join(w.dir, "a.tmp"), join(w.dir, "a.test.js"));
    return say("Next.");
  };
  const w = await world({
    files: { ...TINY, "a.test.js": "test()\n" },
    script: acting([look(1), say("Next."), look(2), saveAgain, look(3), FIX]),
  });
  expect((await w.cli(...RUN_TINY, "--sandbox", "on", "--protect", "a.test.js")).exitCode).toBe(0);

  const [first, second, third] = (await w.events())
    .filter(({ type, name }) => type === "tool.finished" && name === "bash")
    .map(({ text }) => text);
  expect(first).toMatch(/mnt:\[\d+\]\nsealed/);
  expect(second).toBe(first);
  expect(third).toContain("sealed");
  expect(third).not.toBe(first);
});
