import assert from "node:assert/strict";
import test from "node:test";
import { range } from "./range.mjs";

test("a range includes its end", () => {
  assert.deepEqual(range(1, 3), [1, 2, 3]);
});
