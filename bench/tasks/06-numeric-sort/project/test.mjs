import assert from "node:assert/strict";
import test from "node:test";
import { median } from "./median.mjs";

test("the median is the middle number", () => {
  assert.deepEqual(median([10, 9, 100]), 10);
});
