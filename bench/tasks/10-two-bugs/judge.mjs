import assert from "node:assert/strict";

const { Stack } = await import(`${process.cwd()}/stack.mjs`);
const stack = new Stack();
assert.deepEqual(stack.isEmpty(), true);
stack.push(1);
stack.push(2);
assert.deepEqual(stack.pop(), 2);
assert.deepEqual([stack.isEmpty(), stack.pop(), stack.isEmpty()], [false, 1, true]);
console.log("solved");
