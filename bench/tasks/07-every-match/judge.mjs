import assert from "node:assert/strict";

const { slug } = await import(`${process.cwd()}/slug.mjs`);
assert.deepEqual(slug("One Two Three"), "one-two-three");
assert.deepEqual(slug("a b c d e"), "a-b-c-d-e");
console.log("solved");
