import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../../support/files.ts";
import { needs } from "../../support/programs.ts";
import { mavenReady, pom } from "../../support/runners.ts";
import { scratch } from "../../support/scratch.ts";
import { watched } from "./watched.ts";

describe("go test", () => {
  const module = { "go.mod": "module example.com/m\n\ngo 1.19\n" };
  const sum = `package sum
import ("fmt"; "testing")
func TestAdds(t *testing.T) {
	t.Errorf("got %d", 3)
}
func TestTable(t *testing.T) {
	t.Run("a case", func(t *testing.T) { fmt.Println("quiet please") })
	t.Run("a case", func(t *testing.T) { t.Skip() })
}
`;

  test("reports every test, and packages that do not build or that exit as no tests", async (context) => {
    needs(context, "go");
    const cwd = scratch({
      ...module,
      "sum/sum_test.go": sum,
      "broken/a_test.go": "package broken\nvar x int = missing\n",
      "exits/a_test.go":
        'package exits\nimport ("os"; "testing")\nfunc init() { os.Exit(0) }\nfunc TestA(t *testing.T) {}\n',
      "dies/a_test.go":
        'package dies\nimport ("os"; "testing")\nfunc TestA(t *testing.T) { println("last words"); os.Exit(3) }\n',
    });
    const ran = await watched(cwd, "GOFLAGS=-failfast go test -failfast ./...");
    expect(ran.statuses).toEqual({
      "dies::TestA": "failed",
      "sum::TestAdds": "failed",
      "sum::TestTable": "passed",
      "sum::TestTable/a_case": "passed",
      "sum::TestTable/a_case#01": "skipped",
    });
    expect(ran).toMatchObject({ exitCode: 1, broken: ["broken"] });
    expect(ran.test("TestAdds")).toMatchObject({ file: "sum/sum_test.go", place: "sum/sum_test.go:4" });
    expect(ran.output).toMatch(/--- FAIL: TestAdds.*\n\s+sum_test.go:4: got 3\n/);
    expect(ran.output).toContain("last words");
    expect(ran.output).not.toMatch(/quiet please|"Action"|=== RUN/);
  });

  test("runs one subtest alone, from another folder, and keeps the JSON that was asked for", async (context) => {
    needs(context, "go");
    const only = { id: "sum::TestTable/a_case", title: "TestTable/a_case", file: "sum/sum_test.go" };
    const ran = await watched(scratch({ ...module, "sum/sum_test.go": sum }), "cd sum && go test -json", {
      only: [only],
    });
    expect(ran.statuses).toEqual({ "sum::TestTable": "passed", [only.id]: "passed" });
    expect(ran.output).toContain('"Action":"pass"');
  });

  test("is read when it is called by its whole path", async (context) => {
    needs(context, "go");
    const cwd = scratch({ ...module, "sum/sum_test.go": sum });
    const ran = await watched(cwd, "ROOT=$(go env GOROOT); CGO_ENABLED=0 $ROOT/bin/go test ./sum -run Adds");
    expect(ran.statuses).toEqual({ "sum::TestAdds": "failed" });
  });

  test("gives no report when it is asked only to build", async (context) => {
    needs(context, "go");
    const ran = await watched(scratch({ ...module, "sum/sum_test.go": sum }), "go test -run '^$' ./...");
    expect(ran).toMatchObject({ exitCode: 0, report: undefined });
  });

  test("never answers from its cache", async (context) => {
    needs(context, "go");
    const source = 'package m\nimport "testing"\nfunc TestA(t *testing.T) {}\n';
    const ran = await watched(
      scratch({ ...module, "a_test.go": source }),
      "go vet && go test . && go test .",
    );
    expect(ran.output).toMatch(/^(ok\s+example.com\/m\s+[\d.]+s\n){2}$/);
  });
});

describe("cargo test", () => {
  const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const lib = `pub mod sum;
/// \`\`\`
/// assert_eq!(one::two(), 2);
/// \`\`\`
/// \`\`\`
/// assert_eq!(one::two(), 3);
/// \`\`\`
pub fn two() -> u8 { 2 }
`;
  const workspace = {
    "Cargo.toml": '[workspace]\nmembers = ["one", "two"]\nresolver = "2"\n',
    "one/Cargo.toml": manifest("one"),
    "one/src/lib.rs": lib,
    "one/src/sum.rs": `#[cfg(test)] mod tests {
  #[test] fn adds() { println!("test sum::tests::adds ... ok"); assert_eq!(1 + 1, 3); }
  #[test] #[ignore = "slow"] fn later() {}
  #[test] #[should_panic] fn panics() { panic!() }
}`,
    "one/tests/it.rs": '#[test] fn works() { print!("no line end"); }',
    "two/Cargo.toml": manifest("two"),
    "two/src/lib.rs": "",
    "two/tests/it.rs": "#[test] fn works() {}",
  };
  const statuses = {
    "one/src/lib.rs::sum::tests::adds": "failed",
    "one/src/lib.rs::sum::tests::later": "skipped",
    "one/src/lib.rs::sum::tests::panics": "passed",
    "one/tests/it.rs::works": "passed",
    "two/tests/it.rs::works": "passed",
    "one/src/lib.rs::two (doctest)": "passed",
    "one/src/lib.rs::two (doctest) (2)": "failed",
  };

  test("reports a workspace's tests and doctests under ids that outlast edits and flags", async (context) => {
    needs(context, "cargo");
    const cwd = scratch(workspace);
    const ran = await watched(cwd, "cargo test -q");
    expect(ran.statuses).toEqual(statuses);
    expect(ran.exitCode).toBe(101);
    const adds = ran.test("sum::tests::adds");
    expect(adds).toMatchObject({
      file: "one/src/sum.rs",
      place: "one/src/sum.rs:2",
      message: expect.stringContaining("right: 3"),
    });

    const alone = await watched(cwd, "cargo test --tests", { only: [adds] });
    expect(alone.statuses).toEqual({ [adds.id]: "failed" });

    writeFiles(cwd, { "one/src/lib.rs": `\n\n\n\n\n${lib}` });
    const noisy = await watched(cwd, "cd one && cargo test --workspace -- --nocapture --test-threads=1");
    expect(noisy.statuses).toEqual(statuses);
  });

  test("takes a crate that does not compile for no test, and a test that exits for a failure", async (context) => {
    needs(context, "cargo");
    const cwd = scratch({ "Cargo.toml": manifest("one"), "src/lib.rs": "#[test] fn a() { missing() }" });
    expect((await watched(cwd, "cargo test")).report).toMatchObject({
      tests: [],
      loadErrors: [{ file: "src/lib.rs", message: expect.stringContaining("E0425") }],
    });
    writeFiles(cwd, { "src/lib.rs": "#[test] fn a() { std::process::exit(0) }" });
    const ran = await watched(cwd, "cargo test --lib -- --test-threads=1");
    expect(ran).toMatchObject({
      exitCode: 0,
      statuses: { "src/lib.rs::a": "failed" },
      broken: ["src/lib.rs"],
    });
  });
});

test("Maven reports what this run tested, and never what an earlier one left", async (context) => {
  needs(context, "mvn");
  await mavenReady();
  const file = "src/test/java/app/SumTest.java";
  const cwd = scratch({
    "pom.xml": pom(),
    [file]: `package app; import org.junit.jupiter.api.*;
class SumTest {
  @Test void adds() { Assertions.assertEquals(3, 1 + 1); }
  @Test void fine() {}
  @Test @Disabled void later() {}
}`,
  });
  const ran = await watched(cwd, "mvn -o -q test");
  expect(ran.statuses).toEqual({
    "app.SumTest > adds": "failed",
    "app.SumTest > fine": "passed",
    "app.SumTest > later": "skipped",
  });
  expect(ran.test("app.SumTest > adds")).toMatchObject({
    file,
    place: `${file}:3`,
    message: expect.stringContaining("<3>"),
  });

  const alone = await watched(cwd, "mvn -o test", { only: [ran.test("app.SumTest > fine")] });
  expect(alone).toMatchObject({ exitCode: 0, report: { tests: [{ id: "app.SumTest > fine" }] } });

  expect(await watched(cwd, "mvn -o test -DskipTests")).toMatchObject({ exitCode: 0, report: undefined });

  writeFiles(cwd, { [file]: readFileSync(join(cwd, file), "utf8").replace("1 + 1", "missing") });
  expect(await watched(cwd, "mvn -o -q test")).toMatchObject({ report: { tests: [] }, broken: [file] });
});
