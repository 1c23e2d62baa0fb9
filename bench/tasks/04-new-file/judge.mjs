import assert from "node:assert/strict";

const { greet } = await import(`${process.cwd()}/greet.mjs`);
assert.deepEqual(greet("world"), "Hello, world!");
assert.deepEqual(greet("moon"), "Hello, moon!");
console.log("solved");
