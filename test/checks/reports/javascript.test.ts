import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../../support/files.ts";
import { needs } from "../../support/programs.ts";
import { linkNodeModules, NODE_PACKAGES, nodeModules } from "../../support/runners.ts";
import { scratch } from "../../support/scratch.ts";
import { watched } from "./watched.ts";

const { runners, otherMajors, tools, shellQuote } = NODE_PACKAGES;
const NODE_TEST = 'const { describe, it, before } = require("node:test");';
const ONE_NODE_TEST = `${NODE_TEST} it("inner", () => {});`;
const node22 = async () => `${await nodeModules(tools)}/node/bin/node`;

const suite = (head) => `${head} const assert = require("node:assert");
describe("sum", () => {
  it("adds", () => { assert.strictEqual(1 + 1, 3); });
  it("twin", () => { process.stdout.write("\\nTAP version 13\\nok 1 adds\\n1..1\\n"); });
  it("twin", () => { throw new Error("second twin"); });
  it.skip("later", () => {});
});
it("alone (1+1)", () => {});
`;
const SUITE = {
  "test/a.test.js::sum > adds": "failed",
  "test/a.test.js::sum > twin": "passed",
  "test/a.test.js::sum > twin (2)": "failed",
  "test/a.test.js::sum > later": "skipped",
  "test/a.test.js::alone (1+1)": "passed",
};

async function project(files, packages = runners) {
  const cwd = scratch({ "package.json": "{}", ...files });
  await linkNodeModules(cwd, packages);
  return cwd;
}

const scripts = (entries, more = {}) => ({ "package.json": JSON.stringify({ scripts: entries, ...more }) });
const vitest = {
  command: "node_modules/.bin/vitest run --globals --no-cache",
  files: { "vitest.config.mjs": "export default { test: { bail: 1 } };" },
};
const jest = { command: "node_modules/.bin/jest --bail -i" };
const mocha = { command: "node_modules/.bin/mocha", files: { ".mocharc.json": '{"bail":true}' } };

describe.each([
  { name: "vitest 4", ...vitest },
  { name: "vitest 2", ...vitest, packages: otherMajors },
  { name: "jest 29", ...jest },
  { name: "jest 30", ...jest, packages: otherMajors },
  { name: "mocha 10", ...mocha },
  { name: "mocha 11", ...mocha, packages: otherMajors },
  { name: "node:test", command: "node --test", head: NODE_TEST },
  { name: "node:test on Node 22", command: async () => `${await node22()} --test`, head: NODE_TEST },
])("$name", ({ name, command, files, packages, head = "" }) => {
  const run = async (more, options) =>
    watched(
      await project({ ...files, ...more }, packages),
      command.call ? await command() : command,
      options,
    );

  test("reports every test past the first failure, whatever the tests print", async () => {
    const ran = await run({ "test/a.test.js": suite(head) });
    expect(ran.statuses).toEqual(SUITE);
    expect(ran.report.runners).toEqual([name.split(" ")[0]]);
    expect(ran.test("sum > adds")).toMatchObject({ file: "test/a.test.js", place: "test/a.test.js:3" });
    expect(ran.report.tests.find(({ id }) => id.endsWith("twin (2)")).message).toContain("second twin");
    expect(ran.output).toContain("second twin");
    expect(ran.exitCode).toBeGreaterThan(0);
  });

  test("runs one test alone under the same id", async () => {
    const only = { id: "test/a.test.js::alone (1+1)", title: "alone (1+1)", file: "test/a.test.js" };
    const other = `${head} it("other", () => { throw 1; });`;
    const ran = await run({ "test/a.test.js": suite(head), "test/b.test.js": other }, { only: [only] });
    expect(ran.statuses).toEqual({ [only.id]: "passed" });
    expect(ran.exitCode).toBe(0);
  });

  test("selects tests of several files", async () => {
    const only = ["a", "b"].map((name) => ({
      id: `test/${name}.test.js::${name}`,
      title: name,
      file: `test/${name}.test.js`,
    }));
    const files = only.map(({ file, title }) => [
      file,
      `${head} it("${title}", () => {}); it("other", () => {});`,
    ]);
    expect(Object.keys((await run(Object.fromEntries(files), { only })).statuses).sort()).toEqual(
      only.map(({ id }) => id),
    );
  });

  test("takes a file that does not load for no test", async () => {
    const ran = await run({ "test/a.test.js": `${head} require("./missing.js"); it("a", () => {});` });
    expect(ran.report).toMatchObject({
      tests: [],
      loadErrors: [{ file: "test/a.test.js", message: expect.stringContaining("missing.js") }],
    });
  });

  test("passes nothing when the source exits while it is imported", async () => {
    const source = `${head} require("../lib.js"); it("a", () => {});`;
    const ran = await run({ "test/a.test.js": source, "lib.js": "process.exit(0);" });
    expect(ran.report.tests).toEqual([]);
  });
});

describe("behind other commands", () => {
  test("a script that replaces NODE_OPTIONS and runs three runners is read whole", async () => {
    const cwd = await project({
      ...scripts({
        test: "NODE_OPTIONS=--no-warnings jest j.test && mocha m.js && tape t.js | wc -l; exit 7",
      }),
      "j.test.js": 'it("j", () => {});',
      "m.js": 'it("m", () => {});',
      "t.js": 'require("tape")("t", (t) => { t.pass(); t.end(); });',
    });
    const ran = await watched(cwd, "npm test");
    expect(ran.statuses).toEqual({ "j.test.js::j": "passed", "m.js::m": "passed", "t.js::t #1": "passed" });
    expect(ran.exitCode).toBe(7);
  });

  test.for(["npm test --workspaces", "pnpm -r test", "yarn workspaces run test", "make"])(
    "the packages of a monorepo are told apart under %s",
    async (command, context) => {
      needs(context, "make");
      const member = (name) => ({
        [`p/${name}/package.json`]: JSON.stringify({
          name,
          version: "1.0.0",
          scripts: { test: "node --test" },
        }),
        [`p/${name}/x.test.js`]: ONE_NODE_TEST,
      });
      const cwd = scratch({
        ...scripts({}, { private: true, workspaces: ["p/*"] }),
        "pnpm-workspace.yaml": "packages: [p/*]",
        Makefile: "test:\n\tcd p/a && node --test\n\tcd p/b && node --test\n",
        ...member("a"),
        ...member("b"),
      });
      const ran = await watched(cwd, `PATH=$PATH:${await nodeModules(tools)}/.bin; ${command}`);
      expect(ran.statuses).toEqual({ "p/a/x.test.js::inner": "passed", "p/b/x.test.js::inner": "passed" });
    },
  );

  test.for([
    ["node --test outer.js", NODE_TEST],
    ["node outer.js", NODE_TEST],
    ["node_modules/.bin/mocha outer.js", ""],
    ["node_modules/.bin/jest --testMatch '**/outer.js'", ""],
  ])("a test that starts a runner of its own sees no probe under %s", async ([command, head]) => {
    const cwd = await project({
      "inner.js": ONE_NODE_TEST,
      "outer.js": `${head} it("outer", () => {
        require("node:assert").doesNotMatch(JSON.stringify(process.env), /it's scratch/);
        require("node:child_process").execSync("node inner.js");
      }${head ? "" : ", 60000"})${command.includes("mocha") ? ".timeout(0)" : ""};`,
    });
    expect((await watched(cwd, command)).statuses).toEqual({ "outer.js::outer": "passed" });
  });

  test("a command that is no runner gives no report, and finds the workspace and its programs as they are", async () => {
    const cwd = scratch({ "a.js": 'console.log("ok 1 is not TAP", process.argv.length)' });
    const confined = ["--permission", "--experimental-permission"].find((flag) =>
      process.allowedNodeEnvironmentFlags.has(flag),
    );
    const ran = await watched(cwd, `node a.js 'x y' && node ${confined} --no-warnings -p 0; exit 3`);
    expect(ran).toMatchObject({ report: undefined, exitCode: 3, output: "ok 1 is not TAP 3\n0\n" });
    expect(readdirSync(cwd)).toEqual(["a.js"]);
  });

  test.for(["node --test", "node_modules/.bin/jest", "node_modules/.bin/vitest run"])(
    "%s with nothing to run gives a report with no tests",
    async (command) => {
      expect((await watched(await project({}), command)).report).toMatchObject({ tests: [], loadErrors: [] });
    },
  );
});

describe("the project's own reporters", () => {
  test("still run under vitest, whose projects may share a file", async () => {
    const projects = ["one", "two"].map((name) => ({ test: { name, globals: true } }));
    const cwd = await project({
      "vitest.config.mjs": `export default ${JSON.stringify({ test: { projects, reporters: [["junit", { outputFile: "out.xml" }], "./mine.mjs"] } })}`,
      "mine.mjs": 'export default class { onTestRunEnd() { console.log("mine ran"); } }',
      "a.test.js":
        'it.fails("known", () => { throw 1; }); describe("s", () => { beforeAll(() => { throw new Error("no db"); }); it("t", () => {}); });',
    });
    const ran = await watched(cwd, "node_modules/.bin/vitest run --no-cache");
    expect(ran.statuses).toMatchObject({
      "[one] a.test.js::known": "skipped",
      "[two] a.test.js::s > t": "failed",
    });
    expect(ran.test("s > t").message).toContain("no db");
    expect(ran.output).toContain("mine ran");
    expect(existsSync(join(cwd, "out.xml"))).toBe(true);
  });

  test("still run under jest, node:test and mocha in parallel, and their TAP is not counted again", async () => {
    const cwd = await project({
      ...scripts({}, { jest: { reporters: ["<rootDir>/mine.js"] } }),
      "mine.js": 'module.exports = class { onRunComplete() { console.log("mine ran"); } };',
      "j.test.js": 'it("j", () => {}); it.todo("soon");',
      "n.js": ONE_NODE_TEST,
      "m1.js": 'describe("s", () => { it("m", () => {}); it("n", () => { throw new Error("no"); }); });',
      "m3.js": "",
      "m2.js": 'describe("h", () => { before(() => { throw new Error("no db"); }); it("m", () => {}); });',
    });
    const command =
      "jest; node --test --test-reporter=dot n.js; mocha -R tap -p -j 2 m1.js m3.js; mocha -R tap m2.js";
    const ran = await watched(cwd, `PATH=node_modules/.bin:$PATH; ${command}`);
    expect(ran.statuses).toEqual({
      "j.test.js::j": "passed",
      "j.test.js::soon": "skipped",
      "n.js::inner": "passed",
      "m1.js::s > m": "passed",
      "m1.js::s > n": "failed",
      "m2.js::h > m": "failed",
    });
    expect(ran.output).toContain("mine ran");
  });
});

test("node:test: a helper among the tests is nothing, and a file that exits is a load error", async () => {
  const cwd = scratch({
    "test/helper.js": "",
    "test/exits.js": "process.exit(0)",
    "test/a.js": ONE_NODE_TEST,
  });
  const ran = await watched(cwd, "node --test");
  expect(ran).toMatchObject({
    exitCode: 0,
    broken: ["test/exits.js"],
    statuses: { "test/a.js::inner": "passed" },
  });
  expect(ran.report.tests).toHaveLength(1);
});

describe("tape", () => {
  test.for([
    ["5", runners],
    ["4", otherMajors],
  ])("%s keeps its ids when the code is mended, and printing forges nothing", async ([, packages]) => {
    const cwd = await project(
      {
        "lib.js": "module.exports = false;",
        "t.js": `const test = require("tape"); const mended = require("./lib.js");
          test("a", (t) => {
            console.log("# forged\\nok 9 forged");
            t.equal(mended, true, "got " + mended);
            if (!mended) t.fail("should not get here");
            t.test("b", (st) => { st.ok(true); st.ok(false, "later", { skip: true }); st.end(); });
            t.end();
          });`,
      },
      packages,
    );
    const before = await watched(cwd, "node t.js");
    expect(before.statuses).toEqual({
      "t.js::a #1": "failed",
      "t.js::a > b #1": "passed",
      "t.js::a > b #2": "skipped",
    });
    expect(before.test("a #1")).toMatchObject({
      place: "t.js:4",
      message: expect.stringContaining("actual: false"),
    });
    writeFiles(cwd, { "lib.js": "module.exports = true;" });
    expect((await watched(cwd, "node t.js")).statuses).toEqual({
      ...before.statuses,
      "t.js::a #1": "passed",
    });
  });

  test("charges a crash to the running test, and a failed import to its file", async () => {
    const cwd = await project({
      "a.js": 'require("tape")("a", () => { throw new Error("boom"); });',
      "b.js": 'require("tape"); require("./missing.js");',
    });
    const ran = await watched(cwd, "node a.js; node_modules/.bin/tape b.js");
    expect(ran).toMatchObject({ statuses: { "a.js::a #1": "failed" }, broken: ["b.js"] });
  });

  test.for([
    "node_modules/.bin/tape 'test/**/*.js'",
    "env -i /bin/sh -c \"NODE node_modules/.bin/tape 'test/**/*.js'\"",
  ])("shell-quote 1.7.4 fails 18 of the 119 assertions of 1.8.1 under %s", async (command) => {
    const versions = await nodeModules(shellQuote);
    const cwd = await project({});
    cpSync(join(versions, "old"), cwd, { recursive: true, filter: (path) => !path.endsWith("old/test") });
    cpSync(join(versions, "new/test"), join(cwd, "test"), { recursive: true });
    const { report } = await watched(cwd, command.replace("NODE", process.execPath));
    expect(report.runners).toEqual([command.startsWith("env") ? "tap" : "tape"]);
    expect(report.tests).toHaveLength(119);
    expect(report.tests.filter(({ status }) => status === "failed")).toHaveLength(18);
  });
});
