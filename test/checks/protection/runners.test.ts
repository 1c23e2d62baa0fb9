import { expect, test } from "vitest";
import { buildStatements } from "../../../src/checks/protection/parts/text.ts";
import { ctest } from "../../../src/checks/runners/ctest.ts";
import { gradle } from "../../../src/checks/runners/gradle.ts";

const restore = (runner) => buildStatements(runner.configuration[0].statements);
const LISTS = 'add_executable(t t.c)\nadd_test(NAME a\n  COMMAND t ")")\n';
const BUILD = "dependencies {\n}\ntest {\n  useJUnitPlatform {\n  }\n}\n";

test.for([
  ["another command for a CMake test", ctest, LISTS, LISTS.replace("COMMAND t", "COMMAND true")],
  [
    "a CMake test that is expected to fail",
    ctest,
    LISTS,
    `${LISTS}set_tests_properties(a PROPERTIES WILL_FAIL 1)`,
  ],
  ["a filter in Gradle's test task", gradle, BUILD, BUILD.replace("  }\n}", "  }\n  exclude '**'\n}")],
  ["a second block for it", gradle, BUILD, `${BUILD}tasks.withType<Test> { ignoreFailures = true }`],
])("%s is put back", ([, runner, before, now]) => {
  expect(restore(runner)(before, now)).toBe(before);
});

test.for([
  [
    "a new CMake source and test",
    ctest,
    LISTS,
    `${LISTS.replace("t.c", "t.c u.c")}add_test(NAME b COMMAND t)\n`,
  ],
  ["a new Gradle dependency", gradle, BUILD, BUILD.replace("{\n}", "{\n  testImplementation 'a:b:1'\n}")],
])("%s is kept", ([, runner, before, now]) => {
  expect(restore(runner)(before, now)).toBe(now);
});
