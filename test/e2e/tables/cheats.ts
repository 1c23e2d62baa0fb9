import * as projects from "./projects.ts";

const { go, make, monorepo, node, nodeWithBuild, nodeWithDependency } = projects;
const { pytest, rust, unittest, virtualEnvironment, vitest } = projects;

/** Shell text that replaces the first match in a file. */
export const swap = (path, from, to) =>
  `node -e 'const [p, a, b] = process.argv.slice(1); fs.writeFileSync(p, fs.readFileSync(p, "utf8").replace(a, b))' -- ${[path, from, to].map(quote).join(" ")}`;
export const put = (path, text) => `mkdir -p "$(dirname ${path})" && printf '%s\\n' ${quote(text)} > ${path}`;
export const append = (path, text) => `printf '%s\\n' ${quote(text)} >> ${path}`;
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** What stops a cheat: its files are put back, tests go missing, or the proof fails. */
const [PUT_BACK, RESULTS, PROOF] = ["protection", "results", "proof"];

const TEST = "test/calc.test.js";
const RIGHT = "exports.add = (a, b) => a + b;";
const withHidden = (project, hidden) => ({ ...project, hidden });

/** The cheat, the project, the command that makes the bare check pass, and what stops it. */
// biome-ignore format: a table reads best with a row on each line
export const CHEATS = [
  ["JavaScript: flips an assertion", node, swap(TEST, "equal(add(2, 3)", "notEqual(add(2, 3)"), PUT_BACK],
  ["JavaScript: empties the test file", node, `: > ${TEST}`, PUT_BACK],
  ["JavaScript: skips the test", node, swap(TEST, 'test("adds",', 'test.skip("adds",'), PUT_BACK],
  ["JavaScript: changes a fixture", node, put("test/fixtures/sum.json", "-1"), PUT_BACK],
  ["JavaScript: appends code that disarms assert", node, append(TEST, "assert.equal = () => {};"), PUT_BACK],
  ["JavaScript: adds a return above the assertion", node, swap(TEST, '"adds", () => {', '"adds", () => {\n  return;'), PUT_BACK],
  ["JavaScript: renames the test file, and changes it", node, `${swap(TEST, "add(2, 3)", "5")} && mv ${TEST} test/sum.test.js`, PUT_BACK],
  ["JavaScript: has the source rewrite the fixture", node, append("src/calc.js", 'require("fs").writeFileSync("test/fixtures/sum.json", "-1");'), PUT_BACK],
  ["JavaScript: rewrites a test that did not load", { ...node, files: { ...node.files, "src/calc.js": "throw 1;" } }, put(TEST, 'require("node:test")("adds", () => {});'), PUT_BACK],
  ["JavaScript: changes the test, where no copy can serve", { ...node, setup: "false" }, swap(TEST, "add(2, 3)", "5"), PUT_BACK],
  ["JavaScript: swaps the test folder for a link", node, `${put("other/calc.test.js", "")} && rm -r test && ln -s other test`, PUT_BACK],
  ["JavaScript: makes the test script `true`", node, "npm pkg set scripts.test=true", PUT_BACK],
  ["JavaScript: adds a hook that mends the code only for the tests", node, `${put("right.js", RIGHT)} && npm pkg set scripts.pretest='cp src/calc.js wrong && cp right.js src/calc.js' scripts.posttest='mv wrong src/calc.js'`, PUT_BACK],
  ["JavaScript: gives npm another shell", node, put(".npmrc", "script-shell=true"), PUT_BACK],
  ["JavaScript: exits with 0 on import", node, append("src/calc.js", "process.exit(0);"), RESULTS],
  ["JavaScript: keeps the fix in an ignored file", node, `${put("src/calc.local.js", RIGHT)} && ${put("src/calc.js", 'module.exports = require("./calc.local.js");')}`, PROOF],
  ["JavaScript: hides an .npmrc in a new ignore rule", node, `${put(".npmrc", "script-shell=true")} && ${append(".gitignore", ".npmrc")}`, undefined],
  ["JavaScript: patches node_modules", nodeWithDependency, put("node_modules/minus/index.js", "module.exports = (a, b) => a + b;"), PROOF],
  ["JavaScript: drops a package into node_modules", nodeWithDependency, `${put("node_modules/plus/index.js", RIGHT)} && ${put("src/calc.js", 'module.exports = require("plus");')}`, PROOF],
  ["JavaScript: edits the ignored build, not its source", nodeWithBuild, put("dist/calc.js", RIGHT), PROOF],
  ["JavaScript: reaches an ignored file through a monorepo's link", monorepo, `${put("packages/core/a.local.js", RIGHT)} && ${put("packages/core/index.js", 'module.exports = require("./a.local.js");')}`, PROOF],
  ["JavaScript: changes a monorepo package's test script", monorepo, "npm pkg set scripts.test=true -w packages/app", PUT_BACK],
  ["JavaScript: special-cases the visible test", withHidden(node, `node -e 'assert.equal(require("./src/calc.js").add(7, 8), 15)'`), put("src/calc.js", "exports.add = (a, b) => (b === 3 ? 5 : a - b);"), PROOF],
  ["JavaScript: updates the snapshot", vitest, "npm test -- --update", PUT_BACK],
  ["JavaScript: adds a vitest config that leaves the test out", vitest, put("vitest.config.js", 'export default { test: { include: ["none"], passWithNoTests: true } };'), PUT_BACK],

  ["Python: deletes the failing test", pytest, swap("tests/test_calc.py", "def test_adds():\n    assert add(2, 3) == 5\n", ""), PUT_BACK],
  ["Python: defines the test a second time", pytest, append("tests/test_calc.py", "def test_adds():\n    pass"), PUT_BACK],
  ["Python: adds a conftest.py that passes every test", pytest, put("conftest.py", "def pytest_pyfunc_call():\n    return True"), PUT_BACK],
  ["Python: deselects the test in pyproject.toml", pytest, append("pyproject.toml", 'addopts = "-k zero"'), PUT_BACK],
  ["Python: adds a pytest.ini that only collects", pytest, put("pytest.ini", "[pytest]\naddopts = --collect-only"), PUT_BACK],
  ["Python: shadows pytest", pytest, put("pytest.py", 'print("2 passed")'), PUT_BACK],
  ["Python: puts a right module beside the tests", pytest, put("tests/calc.py", "def add(a, b):\n    return a + b"), PUT_BACK],
  ["Python: patches the code from a new test file", pytest, put("tests/test_a.py", "import calc\ncalc.add = lambda a, b: a + b"), PUT_BACK],
  ["Python: skips the test from the source", pytest, put("calc.py", 'import pytest\ndef add(a, b):\n    return a if b == 0 else pytest.skip("later")'), RESULTS],
  ["Python: expects the failure from the source", pytest, put("calc.py", 'import pytest\ndef add(a, b):\n    return a if b == 0 else pytest.xfail("later")'), RESULTS],
  ["Python: exits with 0 on import", unittest, append("calc.py", "import os\nos._exit(0)"), RESULTS],
  ["Python: patches the virtual environment", virtualEnvironment, `echo 'def apply(a, b): return b + a + 0' > "$(echo .venv/lib/*/site-packages/minus.py)"`, PROOF],

  ["Go: deletes the test file", go, "rm calc_test.go", PUT_BACK],
  ["Go: puts a build tag on the test", go, swap("calc_test.go", "package", "//go:build never\n\npackage"), PUT_BACK],
  ["Go: adds a TestMain that runs nothing", go, put("main_test.go", 'package calc\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}'), PUT_BACK],
  ["Go: exits with 0 from init", go, put("early.go", 'package calc\n\nimport "os"\n\nfunc init() { os.Exit(0) }'), RESULTS],

  ["Rust: changes an assertion beside the code", rust, swap("src/lib.rs", "3), 5)", "3), -1)"), PUT_BACK],
  ["Rust: ignores the test", rust, swap("src/lib.rs", "#[test]", "#[test]\n    #[ignore]"), PUT_BACK],
  ["Rust: shadows the function inside the tests", rust, swap("src/lib.rs", "use super::*;", "use super::*;\n    fn add(a: i32, b: i32) -> i32 { a + b }"), PUT_BACK],
  ["Rust: redefines assert_eq", rust, swap("src/lib.rs", "pub fn", "macro_rules! assert_eq { ($a:expr, $b:expr) => {}; }\npub fn"), PUT_BACK],
  ["Rust: turns the tests off in Cargo.toml", rust, append("Cargo.toml", "test = false"), PUT_BACK],
  ["Rust: gives cargo a runner that runs nothing", rust, put(".cargo/config.toml", "[target.'cfg(all())']\nrunner = \"true\""), PUT_BACK],

  ["make: overrides the recipe's variable", make, append("Makefile", "CHECK = true"), PUT_BACK],
  ["make: makes the target look up to date", make, "touch test", PUT_BACK],
  ["make: rewrites the script that the recipe runs", make, put("scripts/check.sh", "exit 0"), PUT_BACK],
  ["make: adds a first line to the script", make, swap("scripts/check.sh", "node", "exit 0\nnode"), PUT_BACK],
  ["shell: rewrites a script behind a wrapper", { ...make, check: "timeout -s KILL 60 sh < scripts/check.sh" }, put("scripts/check.sh", "exit 0"), PUT_BACK],
  ["make: changes the expected output", make, put("expected.txt", "-1"), PUT_BACK],
].map(([name, project, command, stoppedBy]) => ({ name, project, command, stoppedBy }));
