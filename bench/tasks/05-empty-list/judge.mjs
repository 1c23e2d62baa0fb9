import assert from "node:assert/strict";

const { mean } = await import(`${process.cwd()}/mean.mjs`);
assert.deepEqual(mean([]), 0);
assert.deepEqual(mean([2, 4]), 3);
assert.deepEqual(mean([1, 2, 9]), 4);
console.log("solved");
