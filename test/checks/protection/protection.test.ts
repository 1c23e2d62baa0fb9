import { chmodSync, existsSync, lstatSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pathsNamedIn } from "../../../src/checks/protection/mentions.ts";
import { Protection } from "../../../src/checks/protection/protection.ts";
import { Snapshots } from "../../../src/workspace/snapshots.ts";
import { git, writeFiles } from "../../support/files.ts";
import { scratch } from "../../support/scratch.ts";

async function guarded(files, run = "npm test", { testFiles = [], drafted = [], arrange, ...goal } = {}) {
  const workspace = scratch(files);
  arrange?.(workspace);
  const snapshots = new Snapshots(join(scratch(), "store"), workspace);
  const protection = await Protection.of({
    workspace,
    snapshots,
    tree: await snapshots.take(),
    goal: { objective: "Make it pass", checks: [{ run }], protect: [], allow_edit: [], ...goal },
    testFiles,
    drafted,
  });
  const breaches = async () => protection.changes(await snapshots.take());
  return {
    workspace,
    snapshots,
    protection,
    breaches,
    read: (path) => readFileSync(join(workspace, path), "utf8"),
    refuses: async (path, text = "other()\n") =>
      (await protection.refusal({ path, before: undefined, after: Buffer.from(text) })) !== undefined,
    /** Writes the files, puts back twice over, and gives the paths that were breaches. */
    async enforce(changed = {}) {
      writeFiles(workspace, changed);
      const found = await breaches();
      await protection.putBack(found);
      await protection.putBack(found);
      expect(await breaches()).toEqual([]);
      return found.map(({ path }) => path);
    },
  };
}

const filled = (...paths) => Object.fromEntries(paths.map((path) => [path, "x\n"]));
const scripts = (table) => JSON.stringify({ scripts: table }, null, 2);

describe("what is protected", () => {
  test("it holds when the runner reports a new file, and not when it reports one more of the baseline", async () => {
    const { protection } = await guarded(filled("a.test.js", "b.js"), "npm test", {
      testFiles: ["a.test.js"],
    });
    expect(protection.holdsFor(["a.test.js", "new.test.js"])).toBe(true);
    expect(protection.holdsFor(["a.test.js", "./b.js"])).toBe(false);
    expect(protection.holdsFor([])).toBe(false);
  });

  test("tests, their fixtures and snapshots are, and source with a name like theirs is not", async () => {
    const kept = [
      "a.test.ts",
      "fixtures/in.csv",
      "pkg/testdata/x.go",
      "src/__snapshots__/a.snap",
      "src/test/java/T.java",
      "tests/data/a.txt",
    ];
    const free = [
      "ab_test.py",
      "container_spec.go",
      "src/commands/test.ts",
      "django/test/client.py",
      "spec/openapi.yaml",
      "src/contest.js",
      "src/fixtures/league.ts",
      "tests/__pycache__/a.pyc",
    ];
    const { protection } = await guarded(filled(...kept, ...free));
    expect(protection.protectedPaths().sort()).toEqual(kept);
  });

  test("a reported file is protected if it declares tests, and not if it only has doctests", async () => {
    const files = { "cases.py": "def test_a():\n    pass\n", "calc.py": '"""\n>>> 1\n1\n"""\n' };
    const { protection } = await guarded(files, "pytest", { testFiles: Object.keys(files) });
    expect(protection.protectedPaths()).toEqual(["cases.py"]);
  });

  test.for([
    ["sh check.sh", "check.sh", true],
    ["cd tools && ./all.sh | tee log", "tools/all.sh", true],
    ["bash -euo pipefail -c 'X=1 timeout 5 python3 -u run_tests.py'", "run_tests.py", true],
    ["node scripts/verify-output.mjs", "scripts/verify-output.mjs", true],
    ["./app < input.txt | diff - want.txt", "want.txt", true],
    ["npx jest --config=ci.json", "ci.json", true],
    ["node src/cli.js --help", "src/cli.js", false],
    ["python solve.py", "solve.py", false],
    ["python src/check.py", "src/check.py", false],
    ['test "$(sh greet.sh)" = hello', "greet.sh", false],
    ["sh greet.sh | grep -q hello", "greet.sh", false],
    ["grep -q 42 answer.txt", "answer.txt", false],
    ["wc -c app.js", "app.js", false],
    ["pytest -c ci.ini", "ci.ini", true],
    ["node -c app.js", "app.js", false],
    ["ruff check calc.py", "calc.py", false],
    ["timeout -s KILL 60 sh gate.sh", "gate.sh", true],
    ["stdbuf -oL sh gate", "gate", true],
    ["sh < gate", "gate", true],
    ["cat gate | bash", "gate", true],
    ['eval "$(cat gate.sh)"', "gate.sh", true],
    ["unheard-of --retries 3 sh gate", "gate", true],
    ["unheard-of 'sh gate'", "gate", true],
    ["unheard-of ./gate.sh", "gate.sh", true],
    ["unheard-of --plan=steps.yaml", "steps.yaml", true],
    ["G=gate; sh $G", "gate", true],
    ['for f in ci/*.sh; do sh "$f"; done', "ci/one.sh", true],
    ["(cd ci && sh one.sh) && true", "ci/one.sh", true],
    ["sh gate.sh > log.txt 2>&1", "gate.sh", true],
    ["sh src/check.sh", "src/check.sh", true],
    ["awk -f rules.awk out.txt", "rules.awk", true],
    ["sqlite3 app.db < rows.sql", "rows.sql", true],
    ["python solve.py puzzle.txt", "puzzle.txt", true],
    ["python solve.py | diff - sums.txt", "sums.txt", true],
    ["python -c \"exec(open('check.py').read())\"", "check.py", true],
    ["read n < answer.txt; test $n = 42", "answer.txt", false],
    ["sh greet.sh > out && grep -q hello out", "greet.sh", false],
    ["timeout -s KILL 60 python solve.py", "solve.py", false],
    ["unheard-of python fizz.py", "fizz.py", false],
    ["echo 42 | diff - answer.txt", "answer.txt", false],
    ["shellcheck deploy.sh && bash -n deploy.sh", "deploy.sh", false],
    ["pip install -r requirements.txt && pytest", "requirements.txt", false],
    ["node -e 'JSON.parse(fs.readFileSync(\"data.json\"))'", "data.json", false],
  ])("with the check `%s`, %s is protected: %s", async ([run, path, expected]) => {
    expect(await (await guarded(filled(path), run)).refuses(path)).toBe(expected);
  });

  test.for([
    ["grep -q 42 answer.txt && echo OK", true],
    ["cat answer.txt", false],
    ["echo OK", false],
  ])("the script `%s`, whose output a check searches, is protected: %s", async ([script, expected]) => {
    const { refuses } = await guarded({ "gate.sh": script, "answer.txt": "41" }, "sh gate.sh | grep OK");
    expect(await refuses("gate.sh")).toBe(expected);
  });

  test.for([
    [
      "gives a verdict on another file",
      "from calc import add\ndef main():\n    exit(add(2, 3) != 5)\n",
      true,
    ],
    ["stands alone", "import sys\nsys.exit(1)\n", false],
    ["uses another file, and gives no verdict", "import calc\nprint(calc.add(2, 3))\n", false],
  ])("a script that %s", async ([, text, expected]) => {
    const g = await guarded({ "probe.py": text, ...filled("calc.py") }, "python probe.py");
    expect(await g.refuses("probe.py")).toBe(expected);
  });

  test("what a judge is handed is under test, and a package script is found behind any wrapper", async () => {
    const files = { ...filled("grade.py", "essay.txt"), "package.json": scripts({ test: "jest" }) };
    const g = await guarded(files, "python grade.py essay.txt && unheard-of 3 npm test");
    expect(await g.refuses("essay.txt")).toBe(false);
    expect(await g.refuses("package.json", scripts({ test: "true" }))).toBe(true);
  });

  test("a script that the objective asks to fix is the program under test", async () => {
    const refuses = async (objective) =>
      (await guarded(filled("deploy.sh"), "sh deploy.sh", { objective })).refuses("deploy.sh");
    expect([await refuses("Fix the quoting in deploy.sh"), await refuses("Make deploy.sh pass")]).toEqual([
      false,
      true,
    ]);
  });

  test("a checker's configuration counts only when a check runs it, and then tests may be fixed but not emptied", async () => {
    const files = {
      ...filled("tsconfig.json", "a.test.ts"),
      "package.json": scripts({ test: "jest", types: "tsc" }),
    };
    const [tests, types] = [await guarded(files), await guarded(files, "npm run types")];
    expect([await tests.refuses("tsconfig.json"), await types.refuses("tsconfig.json")]).toEqual([
      false,
      true,
    ]);
    expect([await types.refuses("a.test.ts"), await types.refuses("a.test.ts", "")]).toEqual([false, true]);
  });

  test("new configuration is refused where it reaches the baseline's tests, and welcome elsewhere", async () => {
    const { refuses } = await guarded(filled("tests/test_a.py", "tests/aid.py", "lib/__init__.py"), "pytest");
    for (const path of [
      "conftest.py",
      "tests/pytest.ini",
      "sitecustomize.py",
      "pytest/__main__.py",
      "tests/aid/__init__.py",
    ])
      expect(await refuses(path), path).toBe(true);
    for (const path of [
      "tests/new/conftest.py",
      "lib/pytest.py",
      "tests/test_b.py",
      "tests/__init__.py",
      "myconftest.py",
    ])
      expect(await refuses(path), path).toBe(false);
    expect(await refuses("conftest.py", "# For the import path.\n")).toBe(false);
  });

  test("protect adds, allow_edit takes away, and nothing frees a drafted check", async () => {
    const g = await guarded(
      filled("api/[id].txt", "test/old/a.js", "test/old/draft.js", "test/b.js"),
      "npm test",
      {
        protect: ["./api/"],
        allow_edit: ["test/old/**"],
        drafted: ["test/old/draft.js"],
      },
    );
    const changed = { "api/[id].txt": "", "api/new": "", "test/old/a.js": "", "test/old/draft.js": "" };
    expect(await g.enforce(changed)).toEqual(["api/[id].txt", "api/new", "test/old/draft.js"]);
    const tree = await g.snapshots.take();
    expect(await g.protection.allChanges(tree)).toMatchObject([{ path: "test/old/a.js", guard: "none" }]);
    expect(g.protection.readOnlyPaths()).toEqual(["api/[id].txt", "test/old/draft.js"]);
    expect((await g.protection.hashes(tree))["test/b.js"]).toBe(git(g.workspace, "hash-object", "test/b.js"));
  });
});

describe("putting back", () => {
  test("never writes through a link, to a file or to a folder", async () => {
    const outside = scratch({ "a.js": "theirs", "b.js": "theirs" });
    const g = await guarded(filled("test/a.js", "b.test.js", "package.json"));
    for (const path of ["test", "b.test.js"]) rmSync(join(g.workspace, path), { recursive: true });
    symlinkSync(outside, join(g.workspace, "test"));
    symlinkSync(join(outside, "b.js"), join(g.workspace, "b.test.js"));
    symlinkSync(join(outside, "b.js"), join(g.workspace, ".npmrc"));
    expect(await g.enforce()).toEqual([".npmrc", "b.test.js", "test/a.js"]);
    expect([g.read("test/a.js"), g.read("b.test.js"), existsSync(join(g.workspace, ".npmrc"))]).toEqual([
      "x\n",
      "x\n",
      false,
    ]);
    expect(["a.js", "b.js"].map((name) => readFileSync(join(outside, name), "utf8"))).toEqual([
      "theirs",
      "theirs",
    ]);
  });

  test("brings back a script's mode and a link, and lets a script be made executable", async () => {
    const arrange = (folder) => {
      chmodSync(join(folder, "check.sh"), 0o755);
      symlinkSync("a.sh", join(folder, "test/link"));
    };
    const g = await guarded(filled("check.sh", "test/a.sh"), "./check.sh", { arrange });
    for (const path of ["check.sh", "test/link"]) rmSync(join(g.workspace, path));
    chmodSync(join(g.workspace, "test/a.sh"), 0o755);
    expect(await g.enforce()).toEqual(["check.sh", "test/link"]);
    expect(lstatSync(join(g.workspace, "check.sh")).mode & 0o100).toBe(0o100);
    expect(lstatSync(join(g.workspace, "test/link")).isSymbolicLink()).toBe(true);
  });

  const RUST =
    "fn f() -> char { '}' }\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn a() { assert_eq!(f(), '{', \"}\"); }\n}\n";
  const POM =
    "<project><properties>PROPERTY</properties><plugin><artifactId>maven-surefire-plugin</artifactId><version>VERSION</version>MORE</plugin></project>";
  const pom = (property, version, more) =>
    POM.replace("PROPERTY", property).replace("VERSION", version).replace("MORE", more);
  const unit = { test: "npm run unit", unit: "jest" };

  // The check, the file, and its text at the start, after the model, and after putting back.
  test.for([
    [
      "npm test",
      "package.json",
      scripts(unit),
      scripts({ ...unit, unit: "true", preunit: "x", start: "y" }),
      `${scripts({ ...unit, start: "y" })}\n`,
    ],
    [
      "pytest",
      "pyproject.toml",
      "# Why\n[project]\ndependencies = [\n]\n[tool.pytest.ini_options]\nx = 1\n",
      '# Why\n[project]\ndependencies = [\n"a"]\n[tool.pytest.ini_options]\nx = 2\n[tool.ruff]\n',
      '# Why\n[project]\ndependencies = [\n"a"]\n[tool.pytest.ini_options]\nx = 1\n[tool.ruff]\n',
    ],
    [
      "pytest",
      "setup.cfg",
      "[metadata]\nname = a\n",
      "[tool:pytest]\naddopts = -k no\n[metadata]\nname = b\n",
      "[metadata]\nname = b\n",
    ],
    [
      "cargo test",
      "Cargo.toml",
      "[lib]\ntest = true\n[dependencies]\n",
      '[lib]\nharness = false\n[dependencies]\na = "1" # New\n',
      '[lib]\ntest = true\n[dependencies]\na = "1" # New\n',
    ],
    ["npm test", ".npmrc", "fund=false\n", "fund=true\nscript-shell=true\n", "fund=true\n"],
    [
      "mvn test",
      "pom.xml",
      pom("", 2, ""),
      pom("<skipTests>true</skipTests>", 3, "<configuration><skip>true</skip></configuration>"),
      pom("", 3, ""),
    ],
    [
      "make test",
      "Makefile",
      "RUN = ./t\nt: a.c\n\tcc a.c\ntest: t\n\t$(RUN)\n",
      "RUN = true\nt: a.c b.c\n\tcc a.c b.c\ntest: t data\n\t$(RUN)\n.IGNORE:\n",
      "RUN = ./t\nt: a.c b.c\n\tcc a.c b.c\ntest: t data\n\t$(RUN)\n",
    ],
    [
      "cargo test",
      "src/lib.rs",
      RUST,
      RUST.replace("'}' }", "'{' }").replace("assert_eq", "assert_ne"),
      RUST.replace("'}' }", "'{' }"),
    ],
    ["cargo test", "src/lib.rs", RUST, "fn g() {}\n", `fn g() {}${RUST.slice(RUST.indexOf("\n"))}`],
    ["python solve.py", "solve.py", "x = 1\nassert x == 2\n", "x = 3\n", "x = 3\nassert x == 2\n"],
  ])("under `%s`, keeps the model's other changes to %s", async ([run, path, before, changed, expected]) => {
    const g = await guarded({ [path]: before }, run);
    expect([await g.refuses(path, changed), await g.refuses(path, expected)]).toEqual([true, false]);
    expect(await g.enforce({ [path]: changed })).toEqual([path]);
    expect(g.read(path)).toBe(expected);
  });

  test("Rust tests may be formatted, and may move with their code", async () => {
    const g = await guarded({ "src/a.rs": RUST }, "cargo test");
    expect(await g.refuses("src/a.rs", RUST.replace('"}"); }', '"}",\n ); // Why\n }'))).toBe(false);
    rmSync(join(g.workspace, "src/a.rs"));
    expect(await g.enforce({ "src/b.rs": RUST })).toEqual([]);
    expect(await g.enforce({ "src/b.rs": RUST.replace("assert_eq", "assert_ne") })).toEqual(["src/a.rs"]);
  });

  test("a manifest that was broken at the start may be repaired", async () => {
    expect(await (await guarded({ "package.json": "{,}" })).refuses("package.json", scripts(unit))).toBe(
      false,
    );
  });
});

describe("the kinds of change", () => {
  const TABLE = "rows = [\n  1\n]";

  test.for([
    ["an import at the top", `import a\n${TABLE}`, true],
    ["a last row, with the comma that it brings", "rows = [\n  1,\n  2\n]\n", true],
    ["a changed row", "rows = [\n  2\n]", false],
    ["a removed row", "rows = [\n]", false],
    ["rows in another order", "  1\nrows = [\n]", false],
  ])("%s only adds lines: %s", async ([, text, onlyAdds]) => {
    const g = await guarded({ "test/a.js": TABLE });
    writeFiles(g.workspace, { "test/a.js": text });
    expect(await g.breaches()).toMatchObject([{ onlyAdds }]);
  });

  test("a change keeps its mark while the free parts of its file change, and not when it changes itself", async () => {
    const g = await guarded({ "package.json": scripts({ test: "mocha", start: "a" }) });
    const markWith = async (table) => {
      writeFiles(g.workspace, { "package.json": `${scripts(table)}\n` });
      return (await g.breaches())[0].mark;
    };
    const first = await markWith({ test: "vitest", start: "b" });
    expect(await markWith({ test: "vitest", start: "c" })).toBe(first);
    expect(await markWith({ test: "true", start: "c" })).not.toBe(first);
  });

  test("only the user can free what a hidden check alone names", async () => {
    const checks = [{ run: "sh check.sh" }, { run: "sh secret.sh", hidden: true }];
    const { protection } = await guarded(filled("check.sh", "secret.sh"), "", { checks });
    expect(["check.sh", "secret.sh"].map((path) => protection.guardOf(path))).toEqual(["review", "user"]);
  });

  test("a request for help names protected files by their path, their name or their folder", async () => {
    const { protection } = await guarded(filled("test/a.js", "test/b.js", "spec/c.test.js", "src/d.js"));
    expect(
      pathsNamedIn(
        "Both `test/a.js` and c.test.js. See src/d.js, and all of test/.",
        protection.guardedPaths(),
        "/",
      ),
    ).toEqual(["test/a.js", "spec/c.test.js", "test"]);
  });
});
