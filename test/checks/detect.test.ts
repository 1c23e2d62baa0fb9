import { join } from "node:path";
import { expect, test } from "vitest";
import { detectCommands } from "../../src/checks/detect.ts";
import { starterGoal } from "../../src/client/project/starter-goal.ts";
import { parseGoalFile } from "../../src/schema/goal/goal-file.ts";
import { scratch } from "../support/scratch.ts";

const detectCommand = (root, kind) => detectCommands(root, kind).join(" | ") || undefined;
const manifest = (fields) => ({ "package.json": JSON.stringify({ scripts: { test: "tape" }, ...fields }) });
const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]));
const project = (files) => scratch({ ".git/HEAD": "", ...files });

test.each([
  ["an npm package", manifest(), "npm test"],
  ["a manifest saved with a BOM", { "package.json": `\ufeff${manifest()["package.json"]}` }, "npm test"],
  ["a pnpm lockfile", { ...manifest(), ...empty("pnpm-lock.yaml") }, "pnpm test"],
  ["a yarn lockfile", { ...manifest(), ...empty("yarn.lock") }, "yarn test"],
  [
    "a declared manager",
    { ...manifest({ packageManager: "pnpm@9.0.0" }), ...empty("yarn.lock") },
    "pnpm test",
  ],
  ["pytest's settings", { "pyproject.toml": "[tool.pytest.ini_options]\n" }, "python3 -m pytest"],
  ["Python tests alone", empty("tests/test_a.py"), "python3 -m pytest"],
  ["Python tests inside the package", empty("setup.py", "shop/tests/test_a.py"), "python3 -m pytest"],
  ["pytest with a .venv", empty("pytest.ini", ".venv/bin/python"), ".venv/bin/python -m pytest"],
  ["pytest with uv", empty("conftest.py", "uv.lock"), "uv run python -m pytest"],
  ["Django", empty("manage.py", "tests/test_a.py"), "python3 manage.py test"],
  ["Django with a .venv", empty("manage.py", ".venv/bin/python"), ".venv/bin/python manage.py test"],
  ["Django with uv", empty("manage.py", "uv.lock"), "uv run python manage.py test"],
  ["Django under pytest", empty("manage.py", "pytest.ini"), "python3 -m pytest"],
  ["a crate", empty("Cargo.toml"), "cargo test"],
  ["a crate with a Python script among its tests", empty("Cargo.toml", "tests/test_a.py"), "cargo test"],
  [
    "a Python package with a Rust core",
    empty("Cargo.toml", "pyproject.toml", "tests/test_a.py"),
    "python3 -m pytest",
  ],
  ["a Go module", empty("go.mod"), "go test ./..."],
  ["Maven", empty("pom.xml"), "mvn -B test"],
  ["Maven's wrapper", empty("pom.xml", "mvnw"), "./mvnw -B test"],
  ["a test target", { Makefile: "check:\r\ntest: all\r\n" }, "make test"],
  ["a target that shares its rule", { GNUmakefile: "lint check: all\n" }, "make check"],
  ["a test target beside Python scripts", { Makefile: "test:\n", ...empty("test_a.py") }, "make test"],
  ["Bun's script", { ...manifest(), ...empty("bun.lock") }, "bun run test"],
  ["Jest with no script", manifest({ scripts: {}, devDependencies: { jest: "29" } }), "npx --no -- jest"],
  ["Deno with no task", { "deno.json": '{ "test": { "include": ["a"] } }' }, "deno test"],
  ["Gradle's wrapper", empty("build.gradle.kts", "gradlew"), "./gradlew --no-daemon test"],
  ["RSpec under Bundler", empty("Gemfile", ".rspec"), "bundle exec rspec"],
  ["Composer's PHPUnit", empty("phpunit.xml.dist", "vendor/bin/phpunit"), "vendor/bin/phpunit"],
  [
    "CMake with a generated Makefile",
    { "CMakeLists.txt": "project(a)\ninclude(CTest)\n", Makefile: "test:\n", ...empty("CMakeCache.txt") },
    "cmake -S . -B . && cmake --build . && ctest --test-dir .",
  ],
  [
    "two languages that have tests",
    { ...empty("pytest.ini", "tests/test_a.py", "Cargo.toml"), "src/lib.rs": "#[test]\nfn a() {}" },
    "python3 -m pytest | cargo test",
  ],
  [
    "projects in subfolders, beside an example and one with no tests",
    {
      "my web/package.json": manifest()["package.json"],
      "examples/a/package.json": manifest()["package.json"],
      ...empty("services/api/pytest.ini", "services/api/test_a.py", "tool/pytest.ini"),
    },
    "cd 'my web' && npm test | cd services/api && python3 -m pytest",
  ],
  [
    "a monorepo in one language",
    { ...manifest(), "p/a/package.json": manifest()["package.json"] },
    "npm test",
  ],
  [
    "a Makefile above a project",
    { Makefile: "test:\n", "web/package.json": manifest()["package.json"] },
    "make test",
  ],
  [
    "npm's placeholder",
    manifest({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }),
    undefined,
  ],
  [
    "a variable called test",
    { Makefile: ".PHONY: test\ntest := 1\ncheck ::= 2\n# test: no\nunit-test:\n" },
    undefined,
  ],
  ["a broken manifest", { "package.json": "{", ...empty("go.mod") }, "go test ./..."],
  ["a folder called makefile", empty("makefile/notes.txt"), undefined],
])("the test command is right for %s", (_, files, command) => {
  expect(detectCommand(project(files), "tests")).toBe(command);
});

test("a package of a monorepo takes the manager of the lockfile above it", () => {
  const root = project({ "pnpm-lock.yaml": "", "packages/a/package.json": manifest()["package.json"] });
  expect(detectCommand(join(root, "packages/a"), "tests")).toBe("pnpm test");
});

test.each([
  [manifest({ scripts: { typecheck: "tsc", lint: "eslint" } }), "npm run typecheck", "npm run lint"],
  [empty("tsconfig.json", "eslint.config.js"), "npx --no -- tsc --noEmit", "npx --no -- eslint ."],
  [{ "pyproject.toml": "[tool.mypy]\n[tool.ruff.lint]\n" }, "python3 -m mypy .", "python3 -m ruff check ."],
  [empty("go.mod"), "go build ./...", "go vet ./..."],
])("the type checker and linter are found in %j", (files, types, lint) => {
  const root = project(files);
  expect([detectCommand(root, "types"), detectCommand(root, "lint")]).toEqual([types, lint]);
});

test("the first goal file reads back, with or without a test command", () => {
  const checksIn = (files) => parseGoalFile(starterGoal(project(files)).text, "GOAL.md").spec.checks;
  expect(checksIn(empty("go.mod"))).toEqual([{ run: "go test ./..." }]);
  expect(checksIn({})).toBeUndefined();
});
