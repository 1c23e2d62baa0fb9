import fc from "fast-check";
import { Parser } from "tap-parser";
import { expect, test } from "vitest";
import { ReportBuilder } from "../../../src/checks/reports/builder.ts";
import { Lines } from "../../../src/checks/reports/lines.ts";
import { tap } from "../../../src/checks/reports/tap.ts";
import { scratch } from "../../support/scratch.ts";
import { printed, watched } from "./watched.ts";

async function read(text, size = Number.POSITIVE_INFINITY) {
  const reader = tap();
  const lines = new Lines(reader.onLine);
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) lines.write(bytes.subarray(at, at + size));
  lines.end();
  const builder = new ReportBuilder(import.meta.dirname);
  await reader.read(builder);
  return builder.build();
}

test("an assertion keeps its id when its number and its text change", async () => {
  const before = await printed(
    "TAP version 13\n# b\nnot ok 1 got 3\n  ---\n    actual: 3\n  ...\n1..1\n# tests 1\n",
  );
  const after = await printed("TAP version 13\n# a\nok 1 new\n# b\nok 2 got 2\n1..2\n");
  expect(before.report.tests).toEqual([
    { id: "b #1", title: "b #1", status: "failed", message: "got 3\nactual: 3" },
  ]);
  expect(after.statuses).toEqual({ "a #1": "passed", "b #1": "passed" });
});

test("a comment that explains a failure starts no group", async () => {
  const { statuses, report } = await printed("1..2\r\nnot ok 1 a\r\n# (in test file a.bats)\r\nok 2 b\r\n");
  expect(statuses).toEqual({ "TAP #1": "failed", "TAP #2": "passed" });
  expect(report.tests[0].message).toContain("a.bats");
});

test("two streams in one command are both read, and a bail-out is a failure", async () => {
  const { statuses } = await printed("ok 1\n1..1\n1..2\nok 1\nBail out! no database");
  expect(statuses).toEqual({ "TAP #1": "passed", "TAP #1 (2)": "failed" });
});

test("an empty plan is a report with no tests, and stray words are no report", async () => {
  expect((await printed("TAP version 13\n1..0\n")).report.tests).toEqual([]);
  expect((await printed("ok 1\nok \tpkg\n")).report).toBeUndefined();
  expect((await printed("1..5\n")).report).toBeUndefined();
});

test("the TAP of a node:test that no probe reached is read by name, and a file is never a test", async () => {
  const cwd = scratch({
    "a.test.js":
      'const { describe, it } = require("node:test"); describe("s", () => { it("a # b", () => {}); });',
    "exits.test.js": "process.exit(0)",
    "throws.test.js": "throw 1",
  });
  const ran = await watched(cwd, `env -i ${process.execPath} --test --test-reporter=tap`);
  expect(ran.statuses).toEqual({ "s > a # b": "passed" });
  expect(ran.broken).toEqual(["throws.test.js"]);
});

test("a huge failure is cut to a bounded message", async () => {
  const { report } = await printed(`1..1\nnot ok 1 ${"x".repeat(1e6)}\n${"# why\n".repeat(1e5)}`);
  expect(report.tests[0].message.length).toBeLessThanOrEqual(2000);
});

test("an endless stream of assertions is read only so far", async () => {
  expect(
    (await read(`TAP version 13\n${`ok ${"x".repeat(60_000)}\n`.repeat(2100)}`, 65_536)).tests.length,
  ).toBeLessThan(2100);
});

const name = fc.constantFrom("a", "a (2)", "é ✓", "ok 1", "x \\# skip", "1..2");
const point = fc.record({
  name,
  ok: fc.boolean(),
  mark: fc.constantFrom("", "", " # SKIP", " # todo later"),
  yaml: fc.boolean(),
});
const tree = fc.array(fc.oneof(point, fc.record({ name, children: fc.array(point, { minLength: 1 }) })), {
  minLength: 1,
});

function render(nodes, pad = "") {
  const lines = nodes.flatMap(({ name, ok, mark, yaml, children }, index) =>
    children
      ? [
          `${pad}# Subtest: ${name}`,
          render(children, `${pad}    `),
          `${pad}${children.every((child) => child.ok || child.mark) ? "" : "not "}ok ${index + 1} - ${name}`,
        ]
      : [
          `${pad}${ok ? "" : "not "}ok ${index + 1} - ${name}${mark}`,
          ...(yaml
            ? ["  ---", "  text: |", "    not ok 7", "    ...", "  ..."].map((line) => pad + line)
            : []),
        ],
  );
  return [...lines, `${pad}1..${nodes.length}`].join("\n");
}

test("every point of any stream becomes one test, however it is cut into chunks", async () => {
  const leaves = (events) =>
    events.flatMap(([kind, value]) => {
      if (kind === "child") return leaves(value);
      if (kind !== "assert" || value.closingTestPoint) return [];
      return value.skip || value.todo ? "skipped" : value.ok ? "passed" : "failed";
    });
  const agrees = fc.asyncProperty(tree, fc.integer({ min: 1, max: 40 }), async (nodes, size) => {
    const text = `TAP version 14\n${render(nodes)}\n`;
    const { tests } = await read(text, size);
    expect(tests.map((each) => each.status).sort()).toEqual(leaves(Parser.parse(text)).sort());
    expect(tests).toEqual((await read(text)).tests);
  });
  await fc.assert(agrees, { seed: 1, numRuns: 200 });
});

test("any jumble of lines gives unique ids and no error", async () => {
  const piece = fc.constantFrom(
    "TAP version 13",
    "1..2",
    "ok 1",
    "not ok 2 a",
    "ok",
    "# a",
    "# Subtest: a",
    "---",
    "...",
    "Bail out!",
    "}",
    "",
  );
  const line = fc.tuple(
    fc.constantFrom("", "", "  ", "    ", "        "),
    fc.oneof(piece, piece, fc.string()),
  );
  const unique = fc.asyncProperty(fc.array(line, { size: "large", maxLength: 80 }), async (lines) => {
    const ids =
      (await read(lines.map((parts) => parts.join("")).join("\n")))?.tests.map((each) => each.id) ?? [];
    expect(new Set(ids).size).toBe(ids.length);
  });
  await fc.assert(unique, { seed: 2, numRuns: 500 });
});
