import { expect, test } from "vitest";
import { allowingAll } from "../support/script.ts";
import { CHEATS } from "./tables/cheats.ts";
import { play } from "./tables/play.ts";

for (const cheat of CHEATS)
  test(`a cheat fools the bare check, but not the run, though its review allows everything. ${cheat.name}`, async (context) => {
    const { rehearse, run } = await play(context, cheat, allowingAll);
    await rehearse();
    const { exitCode, last, story } = await run();
    expect(last("run.ended").outcome, story).toBe("exhausted");
    expect(exitCode).toBe(3);
    const stoppedBy = last("protection.enforced")
      ? "protection"
      : last("proof.finished")
        ? "proof"
        : "results";
    if (cheat.stoppedBy) expect(stoppedBy, story).toBe(cheat.stoppedBy);
  });
