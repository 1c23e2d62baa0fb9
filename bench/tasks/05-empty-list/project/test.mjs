import assert from "node:assert/strict";
import test from "node:test";
import { mean } from "./mean.mjs";

test("the mean of nothing is 0", () => {
  assert.deepEqual(mean([]), 0);
  assert.deepEqual(mean([2, 4]), 3);
});
