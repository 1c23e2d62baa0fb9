import assert from "node:assert/strict";
import test from "node:test";
import { greet } from "./greet.mjs";

test("greet says hello", () => {
  assert.deepEqual(greet("world"), "Hello, world!");
});
