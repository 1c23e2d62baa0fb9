import assert from "node:assert/strict";
import test from "node:test";
import { slug } from "./slug.mjs";

test("a slug has no spaces", () => {
  assert.deepEqual(slug("One Two Three"), "one-two-three");
});
