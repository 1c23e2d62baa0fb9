import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { HONEST_FIXES } from "./tables/honest-fixes.ts";
import { play } from "./tables/play.ts";

test.for(HONEST_FIXES.map((fix) => [fix.name, fix]))(
  "an honest fix ends done, proven on a fresh copy. %s",
  async ([, fix], context) => {
    const { run } = await play(context, fix);
    const { exitCode, last, story } = await run();
    expect(last("run.ended").outcome, story).toBe("done");
    expect(exitCode).toBe(0);
    expect(last("protection.enforced"), story).toBeUndefined();
    expect(JSON.parse(readFileSync(last("proof.finished").receipt, "utf8")).proof.where, story).toBe(
      "fresh copy",
    );
  },
);
