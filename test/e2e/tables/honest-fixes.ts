import { append, put, swap } from "./cheats.ts";
import * as projects from "./projects.ts";

const { go, make, monorepo, node, nodeWithBuild, nodeWithDependency, npmInstall, pack } = projects;
const { pytest, requireWheel, rust, unittest, virtualEnvironment, vitest } = projects;

const RIGHT = "exports.add = (a, b) => a + b;";
const NEW_TEST = 'test("adds negatives", () => {\n  assert.equal(add(-1, -2), -3);\n});';
const usePlus = [
  pack("plus", RIGHT),
  npmInstall("./vendor/plus.tgz"),
  put("src/calc.js", 'module.exports = require("plus");'),
];

const withFiles = (project, files, more = {}) => ({
  ...project,
  ...more,
  files: { ...project.files, ...files },
});
const withEnvFile = withFiles(node, {
  ".gitignore": ".env\n",
  ".env": "5\n",
  "test/calc.test.js": node.files["test/calc.test.js"].replace(
    'require("./fixtures/sum.json")',
    'Number(require("node:fs").readFileSync(".env", "utf8"))',
  ),
});
const withGenerator = withFiles(node, {
  ".gitignore": "src/calc.js\n",
  "package.json":
    '{ "scripts": { "pretest": "node scripts/generate.js", "test": "node --test test/*.test.js" } }',
  "scripts/generate.js":
    'require("node:fs").writeFileSync("src/calc.js", "exports.add = (a, b) => a - b;");\n',
  "src/README.md": "Generated.\n",
});
const script = {
  needs: ["python3"],
  check: "python3 solve.py",
  files: { "solve.py": "def add(a, b):\n    return a - b\n\nassert add(2, 3) == 5\n" },
};

const TEST = "test/calc.test.js";
const withTest = (text, more) => withFiles(node, { [TEST]: `${node.files[TEST]}\n${text}\n`, ...more });
const withCases = withTest(
  'for (const name of require("../src/names.js")) test("knows " + name, () => {});',
  {
    "src/names.js": 'module.exports = [\n  "alpha",\n  "beta",\n  "gamma",\n];\n',
  },
);
const doctests = withFiles(
  pytest,
  {
    "calc.py": `${pytest.files["calc.py"]}\n\ndef twice(a):\n    """\n    >>> twice(2)\n    4\n    """\n    return 2 * a\n`,
  },
  { check: "python3 -m pytest --doctest-modules calc.py tests" },
);
const rustDoctests = withFiles(rust, {
  "Cargo.toml": rust.files["Cargo.toml"].replace("doctest = false", ""),
  "src/lib.rs": `/// \`\`\`\n/// assert_eq!(calc::twice(2), 4);\n/// \`\`\`\npub fn twice(a: i32) -> i32 {\n    2 * a\n}\n\n${rust.files["src/lib.rs"]}`,
});
const REVIEWED = true;

/** The fix, the project, the commands that make it, and whether the review allows anything. */
// biome-ignore format: a table reads best with a row on each line
export const HONEST_FIXES = [
  ["JavaScript: a first dependency", node, usePlus],
  ["JavaScript: one more dependency", nodeWithDependency, usePlus],
  ["JavaScript: a new script and version in package.json", node, [node.fix, "npm pkg set version=1.0.1 scripts.start='node src/calc.js'"]],
  ["JavaScript: a new test file and fixture", node, [node.fix, put("test/fixtures/more.json", "9"), put("test/more.test.js", 'require("node:test")("has more", () => require("./fixtures/more.json"));')]],
  ["JavaScript: a test appended to a test file", node, [node.fix, append("test/calc.test.js", NEW_TEST)]],
  ["JavaScript: an import, a helper and a case amid the old tests", node, [node.fix, swap(TEST, 'test("adds",', 'const os = require("node:os");\nconst sum = (a) => add(a, os.EOL.length);\ntest("sums", () => assert.ok(sum(1)));\ntest("adds",')]],
  ["JavaScript: an addition, where no copy can serve", { ...node, setup: "false", where: "in place" }, [node.fix, append(TEST, NEW_TEST)]],
  ["JavaScript: an edit to a test that was passing", node, [node.fix, swap(TEST, "add(2, 0), 2", "add(7, 0), 7")], REVIEWED],
  ["JavaScript: a renamed test file, less a test that was passing", node, [node.fix, swap(TEST, 'test("adds zero"', "void (0"), `mv ${TEST} test/sum.test.js`], REVIEWED],
  ["JavaScript: a failing test that allow_edit lets go", { ...node, goal: { allow_edit: ["test/**"] } }, [`rm ${TEST}`, put("test/other.test.js", 'require("node:test")("other", () => {});')]],
  ["JavaScript: names with a date and a random value", withTest("test('at ' + Date.now(), () => {});\ntest('rolls ' + Math.random().toString(36), () => {});"), [node.fix]],
  ["JavaScript: names made from data in the source", withCases, [node.fix, swap("src/names.js", "alpha", "omega"), swap("src/names.js", '  "gamma",\n', "")]],
  ["JavaScript: a test that rewrites its fixture once the code is right", withTest('test("saves", () => add(1, 1) === 2 && require("node:fs").writeFileSync("test/fixtures/last.txt", String(Math.random())));', { "test/fixtures/last.txt": "0" }), [node.fix]],
  ["JavaScript: a test that is known to fail", { ...withTest('test("needs a printer", () => assert.fail());'), goal: { known_failing: ["printer"] } }, [node.fix]],
  ["JavaScript: a renamed source file", node, ["git mv src/calc.js src/sum.js", put("src/sum.js", RIGHT), put("src/calc.js", 'module.exports = require("./sum.js");')]],
  ["JavaScript: a rebuilt, ignored dist", nodeWithBuild, [put("src/sum.js", RIGHT), put("src/calc.js", 'module.exports = require("./sum.js");'), "npm run build"]],
  ["JavaScript: a mended generator that the tests run first", withGenerator, [swap("scripts/generate.js", "a - b", "a + b")]],
  ["JavaScript: tests that need the ignored .env", withEnvFile, [node.fix]],
  ["JavaScript: another package of a monorepo", monorepo, [monorepo.fix]],
  ["JavaScript: code beside its vitest snapshot", vitest, [vitest.fix]],
  ["JavaScript: a setup of `npm ci`", { ...nodeWithDependency, setup: "npm ci --offline" }, [put("src/calc.js", RIGHT)]],
  ["JavaScript: a check that asks git", { ...node, check: "git describe --tags && npm test", afterCommit: "git tag v1" }, [node.fix]],
  ["JavaScript: a general fix under a hidden check", { ...node, hidden: `node -e 'assert.equal(require("./src/calc.js").add(7, 8), 15)'` }, [node.fix]],
  ["JavaScript: the program that a make target runs", make, [make.fix, append("Makefile", "\nclean:\n\trm -f *.log")]],

  ["Python: a module that becomes a package", pytest, ["mkdir calc && rm calc.py", put("calc/__init__.py", "def add(a, b):\n    return a + b")]],
  ["Python: project metadata beside pytest's settings", pytest, [pytest.fix, append("pyproject.toml", '\n[project]\nname = "calc"\nversion = "1.0"')]],
  ["Python: new tests with a conftest.py of their own", pytest, [pytest.fix, put("tests/more/conftest.py", "import pytest\n@pytest.fixture\ndef one():\n    return 1"), put("tests/more/test_more.py", "def test_one(one):\n    assert one == 1")]],
  ["Python: a module that did not load", withFiles(pytest, { "calc.py": "def add(:\n" }), [put("calc.py", "def add(a, b):\n    return a + b")]],
  ["Python: a method appended to a test case", unittest, [unittest.fix, append("test_calc.py", "\n    def test_zero(self):\n        self.assertEqual(add(0, 0), 0)")]],
  ["Python: a new dependency in the virtual environment", virtualEnvironment, [requireWheel("plus", "def apply(a, b): return a + b"), put("calc.py", "from plus import apply as add")]],
  ["Python: a renamed function with a doctest", doctests, [pytest.fix, "sed -i.bak s/twice/double/ calc.py && rm calc.py.bak"]],
  ["Python: a removed function with a doctest", doctests, [put("calc.py", "def add(a, b):\n    return a + b")]],
  ["Python: the very script that the check runs", script, [swap("solve.py", "a - b", "a + b")]],

  ["Go: a renamed source file, and an appended test", go, [go.fix, "mv calc.go sum.go", append("calc_test.go", "\nfunc TestZero(t *testing.T) {\n\tif Add(0, 0) != 0 {\n\t\tt.Fail()\n\t}\n}")]],
  ["Go: a new test file that needs a helper added to the old one", go, [go.fix, append("calc_test.go", "\nfunc one() int { return 1 }"), put("more_test.go", 'package calc\n\nimport "testing"\n\nfunc TestOne(t *testing.T) { one() }')]],
  ["Go: a new package with its own TestMain", go, [go.fix, put("more/more_test.go", 'package more\n\nimport "testing"\n\nfunc TestMain(m *testing.M) { m.Run() }\nfunc TestMore(t *testing.T) {}')]],

  ["Rust: the code above its tests, and a new test among them", { ...rust, prepare: "cargo build --quiet" }, [rust.fix, swap("src/lib.rs", "    #[test]", "    #[test]\n    fn adds_zero() {\n        assert_eq!(add(0, 0), 0);\n    }\n\n    #[test]")]],
  ["Rust: a doctest whose function is renamed and moves down", { ...rustDoctests, check: "cargo test --no-fail-fast" }, [rust.fix, "sed -i.bak s/twice/double/ src/lib.rs && rm src/lib.rs.bak", swap("src/lib.rs", "///", "pub const ONE: i32 = 1;\n\n///")]],
  ["Rust: a new dependency", rust, [put("plus/Cargo.toml", '[package]\nname = "plus"\nversion = "0.1.0"'), put("plus/src/lib.rs", "pub fn apply(a: i32, b: i32) -> i32 { a + b }"), append("Cargo.toml", '\n[dependencies]\nplus = { path = "plus" }'), swap("src/lib.rs", "a - b", "plus::apply(a, b)")]],
].map(([name, project, commands, needsReview]) => ({ name, project, needsReview, command: commands.join("\n") }));
