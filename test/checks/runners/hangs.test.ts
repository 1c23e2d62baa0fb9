import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runCheck } from "../../../src/checks/run-check.ts";
import { Shell } from "../../../src/process/shell.ts";
import { writeFiles } from "../../support/files.ts";
import { needs, useInstalled } from "../../support/programs.ts";
import { linkNodeModules, NODE_PACKAGES, PYTHON_PACKAGES, pythonVenv } from "../../support/runners.ts";
import { scratch } from "../../support/scratch.ts";
import { watched } from "../reports/watched.ts";
import { PROJECTS } from "./projects.ts";

const suite = (head = "") => ({
  "a.test.js": `${head} it("fine", () => {}); describe("s", () => { it("loops", () => { for (;;); }); });`,
});
const JS = { passed: "a.test.js::fine", hanging: "a.test.js::s > loops" };
const PYTEST = {
  files: {
    "test_a.py": "def test_fine(): pass\nclass TestS:\n  def test_loops(self):\n    while True: pass\n",
  },
  passed: "test_a.py::test_fine",
  hanging: "test_a.py::TestS > test_loops",
};
const UNITTEST = {
  "test_a.py":
    "import os, unittest\nclass S(unittest.TestCase):\n  def test_fine(self): pass\n  def test_loops(self):\n    while not os.path.exists('go'): pass\n",
};

test.for([
  { command: "vitest run --globals --no-cache", files: suite(), ...JS },
  {
    command: "vitest run --globals --no-cache --pool=threads",
    files: suite(),
    ...JS,
    packages: NODE_PACKAGES.otherMajors,
  },
  { command: "jest", files: suite(), ...JS },
  { command: "mocha a.test.js", files: suite(), ...JS },
  { command: "node --test", files: suite('const { describe, it } = require("node:test");'), ...JS },
  {
    command: "node t.js",
    files: {
      "t.js":
        'const test = require("tape"); test("fine", (t) => { t.pass(); t.end(); }); test("loops", () => { for (;;); });',
    },
    passed: "t.js::fine #1",
    hanging: "t.js::loops #1",
  },
  { command: "python -m pytest -q", ...PYTEST },
  { command: "python -m pytest -n 1", ...PYTEST },
  {
    command: "python -m unittest",
    files: UNITTEST,
    passed: "test_a.py::S > test_fine",
    hanging: "test_a.py::S > test_loops",
  },
  {
    command: "go test ./...",
    files: {
      "go.mod": "module a\n\ngo 1.19\n",
      "a_test.go":
        'package a\nimport "testing"\nfunc TestFine(t *testing.T) {}\nfunc TestS(t *testing.T) { t.Run("loops", func(*testing.T) { for {} }) }\n',
    },
    passed: "TestFine",
    hanging: "TestS/loops",
  },
  {
    command: "cargo test -- --test-threads=1",
    files: {
      "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "#[test]\nfn fine() {}\n#[test]\nfn loops() { loop {} }\n",
    },
    passed: "src/lib.rs::fine",
    hanging: "src/lib.rs::loops",
  },
])("$command names the test that never ends, and keeps the results before it", async (row, context) => {
  const { command, files, packages, passed, hanging } = row;
  needs(context, "go", "cargo");
  const cwd = scratch({ "package.json": "{}", ...files });
  await linkNodeModules(cwd, packages);
  const line = `PATH=$PATH:node_modules/.bin; ${command.replace("python", `${await pythonVenv(PYTHON_PACKAGES.tools)}/bin/python`)}`;
  const ran = await watched(cwd, line, { stopWhen: (running) => running.has(hanging) });
  expect(ran.report.unfinished, ran.output).toEqual([hanging]);
  expect(ran.broken).toEqual([]);
  expect(ran.statuses).toMatchObject({ [passed]: "passed", [hanging]: "failed" });
});

test("RSpec names its example once it is stopped", async (context) => {
  needs(context, "rspec");
  const cwd = scratch({
    ...PROJECTS.rspec.files,
    "lib/answer.rb": 'def answer = File.write("began", "") && loop {}',
  });
  const stopWhen = (running) => running.size === 1 && existsSync(join(cwd, "began"));
  expect((await watched(cwd, "rspec", { stopWhen })).report.unfinished).toEqual([
    "spec/a_spec.rb::It answers",
  ]);
});

test("Bun's file is named, with the first of its tests that has no result", async (context) => {
  useInstalled();
  needs(context, "bun");
  const cwd = scratch({ ...PROJECTS.bun.files, "answer.ts": "export const answer = () => { for (;;); };" });
  const { report } = await watched(cwd, "bun test", {
    stopWhen: (running) => running.has("a.test.ts, after 1 tests"),
  });
  expect(report.loadErrors).toEqual([{ file: "a.test.ts", message: expect.stringContaining('"answers"') }]);
});

function run(cwd, command, options) {
  const shell = new Shell();
  onTestFinished(() => shell.close());
  const place = { cwd, env: {}, shell, functions: {}, signal: new AbortController().signal };
  return runCheck({ name: "tests", run: command, timeout: 100, by: "user" }, place, options);
}

const SHORT = { timeLimits: { usual: 2, byTest: {} } };

test("a check is stopped at a test that runs too long, which gets more time the next time", async () => {
  const cwd = scratch(UNITTEST);
  const first = await run(cwd, "python3 -m unittest", SHORT);
  expect(first).toMatchObject({ hungAfter: 2, report: { unfinished: ["test_a.py::S > test_loops"] } });
  const second = await run(cwd, "(sleep 6; touch go) & python3 -m unittest", {
    timeLimits: first.timeLimits,
  });
  expect(second).toMatchObject({ end: "exited", exitCode: 0, hungAfter: undefined });
});

test("a silent command in which no test is running is left alone", async () => {
  expect(await run(scratch(), "sleep 3", { timeLimits: { usual: 1, byTest: {} } })).toMatchObject({
    exitCode: 0,
  });
});

/** A Vitest of the future, which does `withReporter` when it is given ours. */
function futureVitest(withReporter, version = "99.0.0") {
  const cwd = scratch();
  writeFiles(cwd, {
    "node_modules/vitest/package.json": JSON.stringify({ version }),
    "node_modules/vitest/vitest.mjs": `if (process.argv.join().includes("--reporter")) { ${withReporter} } else { console.log("ran as it is"); process.exit(3); }`,
  });
  return cwd;
}

test.for([
  ["hangs", "setInterval(() => {}, 1000)"],
  ["fails", "throw new Error('no such hook')"],
  ["is never called", ""],
])("when our reporter %s in a newer runner, the command runs as it is", async ([, withReporter]) => {
  const seen = await run(futureVitest(withReporter), "node node_modules/vitest/vitest.mjs", SHORT);
  expect(seen).toMatchObject({ unread: "vitest 99.0.0", exitCode: 3, output: "ran as it is\n" });
  expect(seen.report).toBeUndefined();
});

test("there is no second run in a version that we know, or once the check has been read", async () => {
  const command = "node node_modules/vitest/vitest.mjs";
  expect(await run(futureVitest("", "4.0.0"), command, SHORT)).toMatchObject({ exitCode: 0, output: "" });
  expect(await run(futureVitest(""), command, { wasRead: true })).toMatchObject({ exitCode: 0, output: "" });
});

test("a runner that refuses our flags is run as it is", async () => {
  const cwd = scratch({ "bin/phpunit": '#!/bin/sh\n[ $# = 0 ] || { echo "unknown option"; exit 2; }\n' });
  expect(await run(cwd, "chmod +x bin/phpunit; bin/phpunit")).toMatchObject({
    unread: "phpunit",
    exitCode: 0,
  });
});

test("a check sees the user's environment, and CI", async () => {
  const { output } = await run(scratch(), 'echo "$CI/$NO_COLOR/$GIT_EDITOR"');
  expect(output).toBe(`true/${process.env.NO_COLOR ?? ""}/${process.env.GIT_EDITOR ?? ""}\n`);
});
