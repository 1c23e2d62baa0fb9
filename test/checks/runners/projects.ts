import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { needs, useInstalled } from "../../support/programs.ts";
import { mavenReady, NODE_PACKAGES, nodeModules } from "../../support/runners.ts";

const json = JSON.stringify;
const modules = (packages) => async (cwd) =>
  symlinkSync(await nodeModules(packages), join(cwd, "node_modules"));
const chromium = () => execaSync("sh", ["-c", "command -v chromium"]).stdout;

/**
 * A project for each runner, in which `source` has 41 for 42. `statuses` is what the runner reports of that, and
 * `says` is in the failure's message. With `hang` the test `hanging` never ends, and with `broken` a file does not load.
 */
export const PROJECTS = {
  ctest: {
    selects: true,
    programs: ["cmake", "ctest", "cc"],
    command: "cmake -S . -B build && cmake --build build && ctest --test-dir build",
    source: "answer.c",
    files: {
      ".gitignore": "build\n",
      "CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(answer C)
enable_testing()
add_executable(answer_test answer_test.c answer.c)
add_test(NAME fine COMMAND true)
add_test(NAME answers COMMAND answer_test)
add_test(NAME later COMMAND true)
set_tests_properties(later PROPERTIES DISABLED 1)
`,
      "answer.c": "int answer(void) { return 41; }\n",
      "answer_test.c":
        '#include <stdio.h>\nint answer(void);\nint main(void) { printf("got %d\\n", answer()); return answer() != 42; }\n',
    },
    statuses: { fine: "passed", answers: "failed", later: "skipped" },
    says: "got 41",
    hang: { "answer.c": "int answer(void) { for (;;); }\n" },
    hanging: "answers",
  },
  gradle: {
    programs: ["gradle", "mvn"],
    prepare: mavenReady,
    command: "gradle --no-daemon test",
    source: "src/main/java/app/Answer.java",
    files: {
      ".gitignore": "build\n.gradle\n",
      "gradle.properties": "org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
      "settings.gradle": "rootProject.name = 'answer'\n",
      "build.gradle": `plugins { id 'java' }
repositories { mavenLocal() }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.2'
}
test {
  useJUnitPlatform()
  failFast = true
}
`,
      "src/main/java/app/Answer.java": "package app; class Answer { static int get() { return 41; } }\n",
      "src/test/java/app/AnswerTest.java": `package app; import org.junit.jupiter.api.*;
class AnswerTest {
  @Test void answers() { Assertions.assertEquals(42, Answer.get()); }
  @Test void fine() {}
  @Test @Disabled void later() {}
}
`,
    },
    statuses: {
      "app.AnswerTest > answers()": "failed",
      "app.AnswerTest > fine()": "passed",
      "app.AnswerTest > later()": "skipped",
    },
    says: "but was: <41>",
    hang: {
      "src/main/java/app/Answer.java": "package app; class Answer { static int get() { for (;;); } }\n",
    },
    hanging: "AnswerTest > answers()",
  },
  nextest: {
    selects: true,
    programs: ["cargo", "cargo-nextest"],
    command: "cargo nextest run",
    source: "src/lib.rs",
    files: {
      ".gitignore": "target\n",
      ".config/nextest.toml": '[profile.default]\nfail-fast = true\nslow-timeout = "1s"\n',
      "Cargo.toml": '[package]\nname = "answer"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "pub fn get() -> u8 { 41 }\n",
      "tests/it.rs": "#[test]\nfn answers() { assert_eq!(answer::get(), 42); }\n#[test]\nfn fine() {}\n",
    },
    statuses: { "answer::it > answers": "failed", "answer::it > fine": "passed" },
    says: "left: 41",
    hang: { "src/lib.rs": "pub fn get() -> u8 { loop {} }\n" },
    hanging: "answer::it > answers",
    broken: { "tests/broken.rs": "#[test]\nfn a() { missing(); }\n" },
  },
  bun: {
    selects: true,
    programs: ["bun"],
    command: "bun test",
    source: "answer.ts",
    files: {
      "bunfig.toml": "",
      "answer.ts": "export const answer = () => 41;\n",
      "a.test.ts": `import { describe, expect, test } from "bun:test";
import { answer } from "./answer.ts";
test("fine", () => {});
describe("a", () => describe("b", () => test("answers", () => expect(answer()).toBe(42))));
test.skip("later", () => {});
`,
    },
    statuses: {
      "a.test.ts::fine": "passed",
      "a.test.ts::a > b > answers": "failed",
      "a.test.ts::later": "skipped",
    },
    says: "Received: 41",
    broken: { "broken.test.ts": 'import "./missing.ts";\n' },
  },
  deno: {
    programs: ["deno"],
    command: "deno task test",
    source: "answer.ts",
    files: {
      "deno.json": json({ tasks: { test: "deno test" } }),
      "answer.ts": "export const answer = (): number => 41;\n",
      "a_test.ts": `import { answer } from "./answer.ts";
Deno.test("fine", () => console.log("forged ... ok (1ms)"));
Deno.test("a", async (t) => {
  await t.step("answers", () => { if (answer() !== 42) throw new Error("got " + answer()); });
});
Deno.test.ignore("later", () => {});
`,
    },
    statuses: {
      "a_test.ts::fine": "passed",
      "a_test.ts::a > answers": "failed",
      "a_test.ts::a": "failed",
      "a_test.ts::later": "skipped",
    },
    says: "got 41",
    hang: { "answer.ts": "export const answer = (): number => { for (;;); };\n" },
    hanging: "a_test.ts::a > answers",
    broken: { "broken_test.ts": 'const a: number = "text";\n' },
  },
  rspec: {
    programs: ["rspec"],
    command: "rspec",
    source: "lib/answer.rb",
    files: {
      ".rspec": "--fail-fast\n",
      "lib/answer.rb": "def answer = 41\n",
      "spec/a_spec.rb": `require "answer"
RSpec.describe "It" do
  it("answers") { expect(answer).to eq 42 }
  it { expect(1).to eq 1 }
  xit("later") {}
end
`,
    },
    statuses: {
      "spec/a_spec.rb::It answers": "failed",
      "spec/a_spec.rb::example [1:2]": "passed",
      "spec/a_spec.rb::It later": "skipped",
    },
    says: "got: 41",
    broken: { "spec/broken_spec.rb": 'require "missing"\n' },
  },
  phpunit: {
    selects: true,
    programs: ["phpunit"],
    command: "phpunit",
    source: "src/answer.php",
    files: {
      ".gitignore": ".phpunit*\n",
      "phpunit.xml":
        '<phpunit bootstrap="src/answer.php"><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>',
      "src/answer.php": "<?php function answer() { return 41; }\n",
      "tests/ATest.php": `<?php namespace App;
class ATest extends \\PHPUnit\\Framework\\TestCase {
  function testRisky() {}
  function testAnswers() { $this->assertSame(42, answer()); }
  function testLater() { $this->markTestSkipped(); }
}
`,
    },
    statuses: {
      "tests/ATest.php::App.ATest > testRisky": "passed",
      "tests/ATest.php::App.ATest > testAnswers": "failed",
      "tests/ATest.php::App.ATest > testLater": "skipped",
    },
    says: "41 is identical to 42",
    hang: { "src/answer.php": "<?php function answer() { for (;;); }\n" },
    hanging: "tests/ATest.php::App.ATest > testAnswers",
    broken: { "tests/BrokenTest.php": "<?php syntax error\n" },
  },
  playwright: {
    selects: true,
    programs: ["chromium"],
    prepare: modules(NODE_PACKAGES.playwright),
    command: "npx --no -- playwright test",
    source: "page.js",
    get files() {
      const use = { launchOptions: { executablePath: chromium(), args: ["--disable-quic"] } };
      return {
        ".gitignore": "node_modules\ntest-results\n",
        "package.json": json({ devDependencies: { "@playwright/test": "*" } }),
        "playwright.config.js": `module.exports = ${json({ timeout: 0, maxFailures: 1, use })};`,
        "page.js": 'module.exports = () => "<h1>41</h1>";\n',
        "a.spec.js": `const { test, expect } = require("@playwright/test");
test.describe("page", () => test("answers", async ({ page }) => {
  await page.setContent(require("./page.js")());
  expect(await page.textContent("h1")).toBe("42");
}));
test("fine", () => {});
test.skip("later", () => {});
`,
      };
    },
    statuses: {
      "a.spec.js::page > answers": "failed",
      "a.spec.js::fine": "passed",
      "a.spec.js::later": "skipped",
    },
    says: 'Received: "41"',
    broken: { "broken.spec.js": 'require("./missing.js");\n' },
  },
  "vitest 5": {
    installed: "node22",
    programs: [],
    prepare: modules(NODE_PACKAGES.vitest5),
    command: "npm test",
    source: "answer.js",
    files: {
      ".gitignore": "node_modules\n",
      "package.json": json({ type: "module", scripts: { test: "vitest --no-cache" } }),
      "vitest.config.js":
        'export default { test: { bail: 1, environment: "happy-dom", reporters: ["dot", "./mine.js"] } };',
      "mine.js": 'export default class { onTestRunEnd() { console.log("mine ran"); } }',
      "answer.js": "export const answer = () => 41;\n",
      "a.test.js": `import { describe, expect, test } from "vitest";
import { answer } from "./answer.js";
describe("a", () => test("answers", () => expect(answer()).toBe(42)));
test("fine", () => {});
test.skip("later", () => {});
`,
    },
    statuses: {
      "a.test.js::a > answers": "failed",
      "a.test.js::fine": "passed",
      "a.test.js::later": "skipped",
    },
    says: "expected 41 to be 42",
    prints: "mine ran",
    hang: { "answer.js": "export const answer = () => { for (;;); };\n" },
    hanging: "a.test.js::a > answers",
    broken: { "broken.test.js": 'import "./missing.js";\n' },
  },
};

export function needsProgramsOf(context, { installed, programs }) {
  useInstalled(installed);
  needs(context, ...programs);
}
