import { expect, test } from "vitest";
import { needs } from "../../support/programs.ts";
import { acting, bash, edit } from "../../support/script.ts";
import { FIX, RUN_TINY, world } from "../../support/world.ts";

test("with no flags, the model is told which test hangs, and the run is done once it ends", {
  timeout: 340_000,
}, async () => {
  const w = await world({
    files: {
      "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
      "wait.js":
        "module.exports = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Infinity);\n",
      "a.test.js":
        'const test = require("node:test");\ntest("waits", () => void require("./wait.js")());\ntest("after", () => {});\n',
    },
    script: acting([edit("wait.js", "Infinity", "1")]),
  });
  const { exitCode, all } = await w.cli("run", "make all tests pass");
  expect(exitCode, all).toBe(0);
  expect(JSON.stringify(w.server.requests[0])).toContain("a.test.js::waits did not finish");
  expect(all).toContain("2 of 2 tests pass");
});

test("the model is told what to do when pip cannot install into the system's Python", async (context) => {
  needs(context, "bwrap", "python3");
  const w = await world({
    script: acting([bash("python3 -m pip install --ignore-installed --no-deps six"), FIX]),
  });
  await w.cli(...RUN_TINY);
  expect(JSON.stringify(w.server.requests)).toContain("python3 -m venv");
});
