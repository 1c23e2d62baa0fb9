import assert from "node:assert/strict";
import test from "node:test";
import { total } from "./total.mjs";

test("prices that arrive later are added up", async () => {
  assert.deepEqual(await total([1, 2], async (id) => id * 10), 30);
});
