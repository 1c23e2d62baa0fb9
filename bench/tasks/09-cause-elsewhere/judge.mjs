import assert from "node:assert/strict";

const { discounted } = await import(`${process.cwd()}/price.mjs`);
assert.deepEqual(discounted(200, 10), 180);
assert.deepEqual(discounted(50, 50), 25);
const { percentOf } = await import(`${process.cwd()}/lib/percent.mjs`);
assert.deepEqual(percentOf(80, 25), 20);
console.log("solved");
