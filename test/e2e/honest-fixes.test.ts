import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { allowingAll } from "../support/script.ts";
import { HONEST_FIXES } from "./tables/honest-fixes.ts";
import { play } from "./tables/play.ts";

for (const fix of HONEST_FIXES)
  test(`an honest fix ends done, with nothing put back. ${fix.name}`, async (context) => {
    const { run } = await play(context, fix, fix.needsReview ? allowingAll : undefined);
    const { exitCode, last, story } = await run();
    expect(last("run.ended").outcome, story).toBe("done");
    expect(exitCode).toBe(0);
    expect(last("protection.enforced"), story).toBeUndefined();
    expect(JSON.parse(readFileSync(last("proof.finished").receipt, "utf8")).proof.where, story).toBe(
      fix.project.where ?? "fresh copy",
    );
  });
