import assert from "node:assert/strict";
import test from "node:test";
import { discounted } from "./price.mjs";

test("a discount is taken off the price", () => {
  assert.deepEqual(discounted(200, 10), 180);
});
