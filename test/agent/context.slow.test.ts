import { expect, test } from "vitest";
import { measureContext } from "../../bench/context/measure.ts";

test("a long run of the built command meets the benchmark's targets for what is sent", async () => {
  const { ours, keepingNewest, ...counts } = await measureContext({ steps: 240, window: 128_000 });
  expect(counts).toMatchObject({ steps: 240, refused: 0, withoutObjective: 0, withoutNewest: 0 });
  expect(ours.repeatedShare).toBeGreaterThan(0.95);
  expect(ours.tokens).toBeLessThan(keepingNewest.tokens / 2);
});
