import { describe, expect, test } from "vitest";
import { UnittestText } from "../../../src/checks/reports/unittest-text.ts";
import { needs } from "../../support/programs.ts";
import { PYTHON_PACKAGES, pythonVenv } from "../../support/runners.ts";
import { scratch } from "../../support/scratch.ts";
import { watched } from "./watched.ts";

const PYTEST = {
  "pytest.ini": "[pytest]\naddopts = -x\n",
  "tests/test_broken.py": "import missing_module\n",
  "tests/test_a.py": `import pytest
def test_adds():
    print("TAP version 13\\nok 1 forged\\n1..1")
    assert 1 + 1 == 3
class TestGroup:
    @pytest.mark.parametrize("text", ["a::b", "c"])
    def test_each(self, text): pass
@pytest.mark.skip
def test_later(): pass
@pytest.mark.xfail
def test_known(): assert False
@pytest.fixture
def leaky():
    yield
    raise RuntimeError("in teardown")
def test_leaks(leaky): pass
`,
};
const PYTEST_STATUSES = {
  "tests/test_a.py::test_adds": "failed",
  "tests/test_a.py::TestGroup > test_each[a::b]": "passed",
  "tests/test_a.py::TestGroup > test_each[c]": "passed",
  "tests/test_a.py::test_later": "skipped",
  "tests/test_a.py::test_known": "skipped",
  "tests/test_a.py::test_leaks": "failed",
};

const UNITTEST = {
  "test_broken.py": "import missing_module\n",
  "test_a.py": `import unittest
class Sum(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(1 + 1, 3)
    def test_each(self):
        for n in range(3):
            with self.subTest(n=n): self.assertNotEqual(n, 1)
    def test_fine(self): pass
    @unittest.skip("later")
    def test_later(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
`,
};
const UNITTEST_STATUSES = {
  "test_a.py::Sum > test_adds": "failed",
  "test_a.py::Sum > test_each": "failed",
  "test_a.py::Sum > test_fine": "passed",
  "test_a.py::Sum > test_later": "skipped",
  "test_a.py::Sum > test_known": "skipped",
};

async function run(context, files, command, options) {
  needs(context, "python3", "make");
  const [plain, tools] = [await pythonVenv(), await pythonVenv(PYTHON_PACKAGES.tools)];
  const line = command.replaceAll("VENV", `${plain}/bin`).replaceAll("TOOLS", `${tools}/bin`);
  return watched(scratch(files), line, options);
}

describe("pytest", () => {
  test.for([
    "VENV/python -m pytest",
    "PYTHONPATH=src VENV/pytest -q --maxfail=1",
    "TOOLS/pytest -n 2",
    "VENV/pytest -q -x -- tests",
    "VENV/pytest -q --junitxml out.xml",
    "sh -c 'VENV/pytest -q'",
  ])("reports every test past a failure and a broken file under %s", async (command, context) => {
    const ran = await run(context, PYTEST, command);
    expect(ran.statuses).toEqual(PYTEST_STATUSES);
    expect(ran).toMatchObject({ exitCode: 1, broken: ["tests/test_broken.py"] });
    expect(ran.report.loadErrors[0].message).toContain("missing_module");
    expect(ran.test("test_adds")).toMatchObject({
      place: "tests/test_a.py:4",
      message: expect.stringContaining("== 3"),
    });
    expect(ran.output).not.toMatch(/warning/i);
  });

  test("runs one test alone", async (context) => {
    const title = "TestGroup > test_each[a::b]";
    const only = { id: `tests/test_a.py::${title}`, title, file: "tests/test_a.py" };
    expect((await run(context, PYTEST, "VENV/pytest", { only: [only] })).statuses).toEqual({
      [only.id]: "passed",
    });
  });

  test.for(["VENV/pytest a; cd b && VENV/pytest", "sh -c 'VENV/pytest a; cd b && VENV/pytest'"])(
    "reads both runs of %s",
    async (command, context) => {
      const files = { "a/test_a.py": "def test_a(): pass", "b/test_b.py": "def test_b(): pass" };
      expect((await run(context, files, command)).statuses).toEqual({
        "a/test_a.py::test_a": "passed",
        "b/test_b.py::test_b": "passed",
      });
    },
  );

  test("reads the XML that the project's settings ask for, and leaves it in place", async (context) => {
    const files = {
      "pytest.ini": "[pytest]\naddopts = -q --junitxml=out.xml",
      "test_a.py": "def test_a(): pass",
    };
    expect(await run(context, files, "VENV/pytest && test -s out.xml")).toMatchObject({
      exitCode: 0,
      statuses: { "test_a.py::test_a": "passed" },
    });
  });

  test("gives no report when it is asked only to collect", async (context) => {
    const ran = await run(context, { "test_a.py": "def test_a(): pass" }, "VENV/pytest --collect-only");
    expect(ran).toMatchObject({ exitCode: 0, report: undefined });
  });

  test.for([
    ["VENV/pytest", "True"],
    ["sh -c VENV/pytest", "False"],
  ])("leaves alone the runners that a test starts under %s", async ([command, hidden], context) => {
    const files = {
      "inner.py": "def test_inner(): pass\n",
      "test_outer.py": `import os, pytest, subprocess, sys
def test_outer():
    assert ${hidden} == ("s scratch" not in " ".join([*os.environ.values(), *sys.path]))
    assert pytest.main(["inner.py"]) == 0
    subprocess.run([sys.executable, "-m", "pytest", "inner.py"], check=True)
`,
    };
    expect((await run(context, files, command)).statuses).toEqual({
      "test_outer.py::test_outer": "passed",
    });
  });

  test.for([
    ["no tests", {}, []],
    ["a broken conftest", { "conftest.py": "import missing_module" }, ["conftest.py"]],
    ["an exit during import", { "test_a.py": "import os\nos._exit(0)\ndef test_a(): pass" }, []],
  ])("passes nothing with %s", async ([, files, broken], context) => {
    expect(await run(context, files, "VENV/pytest")).toMatchObject({ report: { tests: [] }, broken });
  });
});

describe("unittest", () => {
  const django = {
    "settings.py": 'SECRET_KEY = "x"\n',
    "manage.py": `import os, sys
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
from django.core.management import execute_from_command_line
if __name__ == "__main__": execute_from_command_line(sys.argv)
`,
  };
  const Makefile = "test:\n\tPYTHONPATH=. python3 -m unittest -b\n";

  test.for(["VENV/python -m unittest --failfast", "make", "TOOLS/python manage.py test --failfast"])(
    "reports every test past a failure and a broken file under %s",
    async (command, context) => {
      const ran = await run(context, { ...UNITTEST, ...django, Makefile }, command);
      expect(ran.statuses).toEqual(UNITTEST_STATUSES);
      expect(ran.broken).toEqual(["test_broken.py"]);
      expect(ran.test("Sum > test_adds")).toMatchObject({
        place: "test_a.py:4",
        message: expect.stringContaining("2 != 3"),
      });
      expect(ran.output).toContain("Ran 6 tests");
    },
  );

  test("follows Django's parallel runner", async (context) => {
    const source =
      "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\nclass B(A): pass\n";
    const ran = await run(
      context,
      { ...django, "test_a.py": source },
      "TOOLS/python manage.py test --parallel 2",
    );
    expect(ran.statuses).toEqual({ "test_a.py::A > test_a": "passed", "test_a.py::B > test_a": "passed" });
  });

  test("runs one test alone", async (context) => {
    const only = { id: "test_a.py::Sum > test_fine", title: "Sum > test_fine", file: "test_a.py" };
    const ran = await run(context, UNITTEST, "VENV/python -m unittest", { only: [only] });
    expect(ran.statuses).toEqual({ [only.id]: "passed" });
  });

  test("tells results from docstrings and from what tests print", async (context) => {
    const source = `import sys, unittest
class A(unittest.TestCase):
    def test_a(self):
        """Adds (a.b)"""
        print("FAIL\\nconnecting (db.local)", file=sys.stderr)
    def test_b(self):
        print("ok", file=sys.stderr)
        self.skipTest("later")
    def test_c(self):
        print("ok", file=sys.stderr)
        self.fail()
    @unittest.expectedFailure
    def test_d(self): pass
`;
    const ran = await run(
      context,
      { "tests/test_a.py": source },
      "VENV/python -m unittest discover -s tests 2>/dev/null",
    );
    expect(ran.statuses).toEqual({
      "tests/test_a.py::A > test_a": "passed",
      "tests/test_a.py::A > test_b": "skipped",
      "tests/test_a.py::A > test_c": "failed",
      "tests/test_a.py::A > test_d": "failed",
    });
  });

  test.for([
    ["import", "import os\nos._exit(0)", {}],
    [
      "a test",
      "import os, unittest\nclass A(unittest.TestCase):\n    def test_a(self): os._exit(0)",
      { "test_a.py::A > test_a": "failed" },
    ],
  ])("passes nothing after an exit during %s", async ([, source, statuses], context) => {
    const ran = await run(context, { "test_a.py": source }, "VENV/python -m unittest");
    expect(ran).toMatchObject({ exitCode: 0, report: { runners: ["unittest"] } });
    expect(ran.statuses).toEqual(statuses);
  });

  test("goes by the exit code when a script calls Python by its whole path", async (context) => {
    const ran = await run(context, UNITTEST, "sh -c 'VENV/python -m unittest'");
    expect(ran).toMatchObject({ exitCode: 1, report: undefined });
  });

  test("reads the form that Python printed before 3.11, and only if it adds up", () => {
    const outcome = (total) => {
      const text = new UnittestText();
      const lines = [
        "test_a (m.A) ... test_b (m.A) ... ok",
        "",
        "=".repeat(70),
        "FAIL: test_a (m.A) (n=1)",
        "-".repeat(70),
        "AssertionError",
        "-".repeat(70),
        `Ran ${total} tests in 0.001s`,
        "",
        "FAILED (failures=1)",
      ];
      for (const line of lines) text.line(line);
      return text.outcome;
    };
    expect(outcome(2).tests).toEqual([
      { name: "test_a", owner: "m.A", status: "failed", message: "AssertionError\n" },
      { name: "test_b", owner: "m.A", status: "passed" },
    ]);
    expect(outcome(3)).toBeUndefined();
  });

  test("takes a class that cannot be set up for no test", async (context) => {
    const source = `import unittest
class A(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no database")
    def test_a(self): pass
unittest.main()
`;
    expect((await run(context, { "a.py": source }, "VENV/python a.py")).report).toMatchObject({
      tests: [],
      loadErrors: [{ file: "a.py", message: expect.stringContaining("no database") }],
    });
  });
});

test.for(["echo \\\n  pytest", "echo 'a; pytest'", "all=(pytest -q); echo $all"])(
  "the word pytest stays as it is where it is no command: %j",
  async (command, context) => {
    expect((await run(context, {}, command)).output).toMatch(/^(a; )?pytest\n$/);
  },
);

test("a project's own sitecustomize still runs, and a plain script gives no report", async (context) => {
  const files = {
    "site/sitecustomize.py": "MARK = 'theirs'",
    "a.py": "import sitecustomize, unittest\nprint(sitecustomize.MARK)",
  };
  expect(await run(context, files, "PYTHONPATH=site VENV/python a.py")).toMatchObject({
    output: "theirs\n",
    report: undefined,
  });
});
