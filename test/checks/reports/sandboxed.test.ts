import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { watchTests } from "../../../src/checks/watch.ts";
import { shellIn } from "../../process/harness.ts";
import { needs } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";

test("runners of four languages in one command report from inside the sandbox", async (context) => {
  needs(context, "bwrap", "python3", "go", "cargo");
  const files = {
    "a.test.js": 'require("node:test")("js", () => {});',
    "test_a.py": "import unittest\nclass A(unittest.TestCase):\n    def test_py(self): pass\n",
    "go.mod": "module m\ngo 1.19\n",
    "a_test.go": 'package m\nimport "testing"\nfunc TestGo(t *testing.T) {}\n',
    "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n[lib]\npath = "a.rs"\n',
    "a.rs": "#[test] fn rust() {}",
  };
  const cwd = scratch(files);
  const { shell, sh, warnings } = shellIn(cwd, { sandboxed: true });
  const command = "node --test && python3 -B -m unittest && go test && cargo test --lib";
  const { line, env, onOutput, finish } = await watchTests({
    command,
    cwd,
    scratch: join(shell.temp, "watch"),
  });
  const ran = await sh(line, { env, onOutput, purpose: "check" });
  if (warnings.length > 0) context.skip(warnings[0]);

  expect(ran.exitCode, ran.output).toBe(0);
  const { tests } = await finish();
  expect(tests.map(({ id }) => id)).toEqual([
    "a.test.js::js",
    "test_a.py::A > test_py",
    "TestGo",
    "a.rs::rust",
  ]);
  expect(readdirSync(cwd).filter((name) => !(name in files))).toEqual(["Cargo.lock", "target"]);
});
