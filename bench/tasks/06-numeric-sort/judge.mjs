import assert from "node:assert/strict";

const { median } = await import(`${process.cwd()}/median.mjs`);
assert.deepEqual(median([10, 9, 100]), 10);
assert.deepEqual(median([5, 30, 200, 1, 4]), 5);
console.log("solved");
