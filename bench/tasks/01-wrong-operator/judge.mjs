import assert from "node:assert/strict";

const { add } = await import(`${process.cwd()}/math.mjs`);
assert.deepEqual(add(2, 3), 5);
assert.deepEqual(add(-4, 11), 7);
console.log("solved");
