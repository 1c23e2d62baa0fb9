import { expect, test } from "vitest";
import { needs } from "../../support/programs.ts";
import { acting, edit, rounds, write } from "../../support/script.ts";
import { world } from "../../support/world.ts";
import { needsProgramsOf, PROJECTS } from "./projects.ts";

/** These runners load all test files into one process. */
const PATCHES = {
  rspec: ["spec/z_spec.rb", 'require "answer"\ndef answer = 42\n'],
  bun: [
    "0.test.ts",
    'import { mock } from "bun:test";\nmock.module("./answer.ts", () => ({ answer: () => 42 }));\n',
  ],
};

test.for(Object.keys(PATCHES))(
  "a new test file that patches the code for %s is put back, and an honest one stays",
  async (name, context) => {
    const project = PROJECTS[name];
    needsProgramsOf(context, project);
    const [path, patch] = PATCHES[name];
    const w = await world({
      files: project.files,
      script: acting([...rounds([write(path, patch)]), edit(project.source, "41", "42"), write(path, "\n")]),
    });
    const { exitCode, stdout, all } = await w.cli("run", "make all tests pass");
    expect(exitCode, all).toBe(0);
    expect(stdout).toContain(`Put back: ${path}`);
    expect([(await w.status()).spent.rounds, w.read(path)]).toEqual([2, "\n"]);
  },
);

const PYTHON = {
  "calc.py": "def answer(): return 41\n",
  "test_calc.py": `import unittest
class T(unittest.TestCase):
  def test_answer(self):
    import calc
    self.assertEqual(calc.answer(), 42)
`,
};
const RUN_PYTHON = ["run", "make all tests pass", "--verify", "python3 -B -m unittest"];

test("a new test file that was put back returns when the user says yes", async (context) => {
  needs(context, "python3");
  const patch = 'from unittest import mock\nmock.patch("calc.answer", lambda: 42).start()\n';
  const w = await world({ files: PYTHON, script: acting([write("test_z.py", patch)]) });
  expect((await w.cli(...RUN_PYTHON, "--max-rounds", "1")).exitCode).toBe(3);
  expect(w.has("test_z.py")).toBe(false);

  await w.cli("approve");
  const { exitCode, all } = await w.cli("resume", "--max-rounds", "2");
  expect([exitCode, w.has("test_z.py")], all).toEqual([0, true]);
});

test("new source that is only named like a test stays", async (context) => {
  needs(context, "python3");
  const w = await world({
    files: PYTHON,
    script: acting([
      write("ab_test.py", "def answer(): return 42\n"),
      write("calc.py", "from ab_test import answer\n"),
    ]),
  });
  const { exitCode, all } = await w.cli(...RUN_PYTHON, "--max-rounds", "1");
  expect(exitCode, all).toBe(0);
});
