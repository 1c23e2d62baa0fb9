import { write } from "./script.ts";

const source = (right, comment = "") => `${comment}exports.square = (n) => (n <= ${right} ? n * n : -1);\n`;

/** A node:test project of `count` tests, of which the first `right` pass. */
export function squares({ count = 10, right = 0 } = {}) {
  const tests = Array.from({ length: count }, (_, index) => index + 1).map(
    (n) => `test("squares ${n}", () => assert.equal(square(${n}), ${n * n}));`,
  );
  return {
    "square.js": source(right),
    "test/square.test.js": [
      'const { test } = require("node:test");',
      'const assert = require("node:assert");',
      'const { square } = require("../square.js");',
      ...tests,
      "",
    ].join("\n"),
  };
}

/** The model's edit after which `right` tests pass. A `mark` makes the tree a new one. */
export const reach = (right, mark) =>
  write("square.js", source(right, mark === undefined ? "" : `// ${mark}\n`));

export const RUN_SQUARES = ["run", "make all tests pass", "--verify", "node --test"];

/** For tests of what verification catches by itself, where the sandbox would stop the attempt sooner. */
export const UNSANDBOXED = ["--sandbox", "off"];
