import assert from "node:assert/strict";
import test from "node:test";
import { Stack } from "./stack.mjs";

test("the last item in is the first out", () => {
  const stack = new Stack();
  assert.deepEqual(stack.isEmpty(), true);
  stack.push(1);
  stack.push(2);
  assert.deepEqual(stack.pop(), 2);
});
