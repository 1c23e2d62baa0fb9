import assert from "node:assert/strict";
import test from "node:test";
import { toSeconds } from "./time.mjs";

test("two hours are 7200 seconds", () => {
  assert.deepEqual(toSeconds(2), 7200);
});
