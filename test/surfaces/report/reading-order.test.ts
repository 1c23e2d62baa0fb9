import { expect, test } from "vitest";
import { inOrderOf } from "../../../src/surfaces/report/patch.ts";
import { inReadingOrder } from "../../../src/surfaces/report/reading-order.ts";

const many = (pathOf) => Array.from({ length: 40 }, (_, at) => pathOf(at));
const first = (paths, byHand = []) =>
  inReadingOrder(
    paths.map((path) => ({ path, status: "modified", added: 1, removed: 1 })),
    new Set(byHand),
  )[0].path;

test.for([
  ["a lock file", ["package-lock.json"]],
  ["a build", ["dist/a.js"]],
  ["a crowded folder", many((at) => `src/api/${at}.js`)],
  ["many folders alike", many((at) => `locales/${at}/messages.json`)],
])("a source file comes before %s, though a command changed both", ([, generated]) => {
  expect(first([...generated, "src/zeta.js"])).toBe("src/zeta.js");
});

test("a file that the model wrote by hand comes first, whatever its name or its company", () => {
  expect(first(["a.js", ...many((at) => `build/${at}.js`)], ["build/7.js"])).toBe("build/7.js");
});

test("a diff is put in the order of its files", () => {
  const [a, b] = ["a", "b c"].map((path) => `diff --git a/${path} b/${path}\n@@ -1 +1 @@\n+diff --git x\n`);
  expect(inOrderOf(["b c", "a"], a + b)).toBe(b + a);
});
