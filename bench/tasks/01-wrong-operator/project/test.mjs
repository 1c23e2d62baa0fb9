import assert from "node:assert/strict";
import test from "node:test";
import { add } from "./math.mjs";

test("add gives the sum", () => {
  assert.deepEqual(add(2, 3), 5);
});
