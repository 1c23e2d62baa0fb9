import { expect, test } from "vitest";
import { lastNumber, sampleMetric } from "../../src/checks/metric.ts";

test.for([
  ["  49152\n", 49152],
  ["TOTAL  120  12  90%", 90],
  ["total: (statements)\t87.5%", 87.5],
  ["size 1,234,567 bytes", 1234567],
  ["took 12.5ms on arm64", 12.5],
  ["delta -3", -3],
  ["\u001b[32m7\u001b[0m", 7],
  ["no number", undefined],
])("the last number of %j is %s", ([output, value]) => {
  expect(lastNumber(output)).toBe(value);
});

test.for([
  ["a steady metric is sampled three times at first", [5, 5, 5], undefined, 5, false],
  ["and once from then on", [6], false, 6, false],
  ["a noisy one gives the median of five", [10, 1, 12, 90, 11], undefined, 11, true],
  ["also when the first few agree", [1, 1, 9, 9, 9], true, 9, true],
])("%s", async ([, values, wasNoisy, value, noisy]) => {
  const left = [...values];
  const sampled = await sampleMetric(
    async () => ({ exitCode: 0, stdout: String(left.shift()), output: "" }),
    wasNoisy,
  );
  expect([sampled.value, sampled.noisy, left]).toEqual([value, noisy, []]);
});
