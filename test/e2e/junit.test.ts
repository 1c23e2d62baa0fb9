import { expect, test } from "vitest";
import { needs } from "../support/programs.ts";
import { mavenReady, pom } from "../support/runners.ts";
import { acting, edit } from "../support/script.ts";
import { FIX, TINY, world } from "../support/world.ts";

test("a Maven project is read test by test, mended and proven", async (context) => {
  needs(context, "mvn");
  await mavenReady();
  const source = "src/main/java/app/Sum.java";
  const files = {
    "pom.xml": pom(),
    ".gitignore": "target/\n",
    [source]: "package app; class Sum { static int of(int a, int b) { return a - b; } }",
    "src/test/java/app/SumTest.java": `package app; import org.junit.jupiter.api.*;
      class SumTest { @Test void adds() { Assertions.assertEquals(3, Sum.of(1, 2)); } @Test void fine() {} }`,
  };
  const w = await world({ files, script: acting([edit(source, "a - b", "a + b")]) });
  const { stdout } = await w.cli("run", "make all tests pass", "--verify", "mvn -o -q test");
  expect(stdout).toMatch(/1 of 2 tests pass[\s\S]*done: .*fresh copy.*\n.*2 of 2 tests pass/);
});

test("a check's report names the JUnit XML that it writes", async () => {
  const files = {
    ...TINY,
    "check.sh": `grep -q 42 answer.txt || failure='<failure message="not 42"/>'
      echo "<testsuite><testcase name='the answer'>$failure</testcase></testsuite>" > out.xml`,
    "GOAL.md": "---\nchecks: [{ run: sh check.sh, report: out.xml }]\n---\nMake the answer right.\n",
  };
  const w = await world({ files, script: acting([FIX]) });
  const { stdout } = await w.cli("run", "GOAL.md");
  expect(stdout).toMatch(/0 of 1 tests pass[\s\S]*done: .*\n.*1 of 1 tests pass/);
  expect(w.server.requests[0].last).toMatch(/the answer.*\n.*not 42/);
});
