import assert from "node:assert/strict";

const { total } = await import(`${process.cwd()}/total.mjs`);
assert.deepEqual(await total([1, 2], async (id) => id * 10), 30);
assert.deepEqual(await total([4, 5, 6], async (id) => id), 15);
console.log("solved");
