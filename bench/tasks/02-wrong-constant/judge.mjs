import assert from "node:assert/strict";

const { toSeconds } = await import(`${process.cwd()}/time.mjs`);
assert.deepEqual(toSeconds(2), 7200);
assert.deepEqual(toSeconds(0.5), 1800);
console.log("solved");
