import { execa } from "execa";
import { expect, test } from "vitest";
import { commitAll } from "../support/files.ts";
import { needs } from "../support/programs.ts";
import { pythonVenv } from "../support/runners.ts";
import { acting, edit } from "../support/script.ts";
import { world } from "../support/world.ts";

const PYTHON = { "answer.py": "ANSWER = 41\n", ".gitignore": ".venv\n__pycache__\n" };
// The pip of another environment fills it, which spares installing one.
const venvWith = (name) =>
  `python3 -m venv --without-pip .venv && "$PIP" --python .venv/bin/python install --quiet --no-compile ${name}`;

const PROJECTS = [
  {
    command: ".venv/bin/python -m pytest",
    program: "python3",
    setup: venvWith("pytest"),
    source: "answer.py",
    files: {
      ...PYTHON,
      "tests/test_it.py": "from answer import ANSWER\n\ndef test_it():\n    assert ANSWER == 42\n",
    },
  },
  {
    command: ".venv/bin/python manage.py test",
    program: "python3",
    setup: venvWith("django"),
    source: "answer.py",
    files: {
      ...PYTHON,
      "manage.py":
        "from django.conf import settings\nfrom django.core import management\n\nsettings.configure()\nmanagement.execute_from_command_line()\n",
      "tests.py":
        "from django.test import SimpleTestCase\nfrom answer import ANSWER\n\nclass It(SimpleTestCase):\n    def test_it(self):\n        self.assertEqual(ANSWER, 42)\n",
    },
  },
  {
    command: "cargo test",
    program: "cargo",
    source: "src/lib.rs",
    files: {
      ".gitignore": "target\n",
      "Cargo.toml": '[package]\nname = "answer"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "pub const ANSWER: u8 = 41;\n",
      "tests/it.rs": "#[test]\nfn it() {\n    assert_eq!(answer::ANSWER, 42);\n}\n",
    },
  },
  {
    command: "go test ./...",
    program: "go",
    source: "answer.go",
    files: {
      "go.mod": "module answer\n\ngo 1.19\n",
      "answer.go": "package answer\n\nconst Answer = 41\n",
      "answer_test.go":
        'package answer\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {\n\tif Answer != 42 {\n\t\tt.Fail()\n\t}\n}\n',
    },
  },
];

for (const { command, program, setup, source, files } of PROJECTS)
  test(`with no --verify, ${command} is found, fails, and passes once the code is mended`, {
    timeout: 300_000,
  }, async (context) => {
    needs(context, program);
    const w = await world({ files, git: false, script: acting([edit(source, "41", "42")]) });
    if (setup)
      await execa("sh", ["-c", setup], { cwd: w.dir, env: { PIP: `${await pythonVenv()}/bin/pip` } });
    commitAll(w.dir);
    const { stdout, all, exitCode } = await w.cli("run", "make all tests pass");
    expect(exitCode, all).toBe(0);
    expect(stdout).toContain(`${command} (found in the project)`);
    expect(stdout).toContain(`✗ ${command}`);
  });
