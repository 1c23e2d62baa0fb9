import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readJunitXml } from "../../../src/checks/reports/junit-xml.ts";
import { needs } from "../../support/programs.ts";
import { pythonVenv } from "../../support/runners.ts";
import { scratch } from "../../support/scratch.ts";
import { watched } from "./watched.ts";

const xml = (name) => `<testsuite name="s"><testcase name="${name}"/></testsuite>`;

test("reads the XML that pytest writes, without taking a broken file for a test", async (context) => {
  needs(context, "python3");
  const cwd = scratch({
    "test_a.py": "def test_fine(): pass\ndef test_b(): assert 1 < 0",
    "test_c.py": "import nope",
  });
  const ran = await watched(cwd, `${await pythonVenv()}/bin/pytest --junitxml=out/api.xml`, {
    report: "out/api.xml",
  });
  expect(ran.statuses).toEqual({ "test_a > test_fine": "passed", "test_a > test_b": "failed" });
  expect(ran.test("test_a > test_b").message).toContain("assert 1 < 0");
  expect(ran.broken).toEqual(["test_c"]);
});

test("reads the XML that node:test writes, without taking a file that exits for a test", async () => {
  const source =
    'const { describe, it } = require("node:test"); describe("s", () => { it("a", () => {}); it.todo("b", () => { throw 1; }); });';
  const cwd = scratch({ "a.test.js": source, "b.test.js": "process.exit(0)" });
  const ran = await watched(cwd, "node --test --test-reporter=junit > out.xml", { report: "out.xml" });
  expect(ran.statuses).toEqual({ "s > a": "passed", "s > b": "skipped" });
});

test.for(["out/*.xml", "out"])("of %s, reads only the files that this run wrote", async (report) => {
  const cwd = scratch({ "out/old.xml": xml("old"), "out/new.xml": xml("new"), "same.xml": xml("new") });
  expect((await watched(cwd, "true", { report })).report).toBeUndefined();
  expect((await watched(cwd, "cp -p same.xml out/new.xml", { report })).statuses).toEqual({
    "s > new": "passed",
  });
});

test("a report that is missing or is no JUnit XML gives no report", async () => {
  expect((await watched(scratch(), "true", { report: "a.xml" })).report).toBeUndefined();
  expect((await watched(scratch(), "echo '<html>' > a.xml", { report: "a.xml" })).report).toBeUndefined();
});

test("a file torn anywhere gives its first cases, and never passes one that failed", async () => {
  const path = join(scratch(), "torn.xml");
  const bodies = {
    passed: "<system-out><![CDATA[<failure/>]]></system-out>",
    failed: '<failure message="a &lt; \u001b[31mb">\u0000 why</failure>',
    skipped: "<skipped/>",
  };
  const statuses = fc.array(fc.constantFrom(...Object.keys(bodies)));
  const holds = fc.asyncProperty(statuses, fc.nat(), async (expected, cut) => {
    const whole = `<testsuite>${expected.map((status) => `<testcase name="t">${bodies[status]}</testcase>`).join("")}`;
    const torn = whole.slice(0, whole.length - (cut % whole.length));
    writeFileSync(path, torn);
    const found = [];
    await readJunitXml(path, ({ status }) => found.push(status));
    expect(found).toEqual(expected.slice(0, torn.split("</testcase>").length - 1));
  });
  await fc.assert(holds, { seed: 4, numRuns: 200 });
});
