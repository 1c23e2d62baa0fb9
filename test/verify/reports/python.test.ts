import { describe, expect, test } from "vitest";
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
  test.for(["VENV/python -m pytest", "PYTHONPATH=src VENV/pytest -q --maxfail=1", "TOOLS/pytest -n 2"])(
    "reports every test past a failure and a broken file under %s",
    async (command, context) => {
      const ran = await run(context, PYTEST, command);
      expect(ran.statuses).toEqual(PYTEST_STATUSES);
      expect(ran).toMatchObject({ exitCode: 1, broken: ["tests/test_broken.py"] });
      expect(ran.report.loadErrors[0].message).toContain("missing_module");
      expect(ran.test("test_adds")).toMatchObject({
        place: "tests/test_a.py:4",
        message: expect.stringContaining("== 3"),
      });
      expect(ran.output).not.toMatch(/warning/i);
    },
  );

  test("runs one test alone", async (context) => {
    const title = "TestGroup > test_each[a::b]";
    const only = { id: `tests/test_a.py::${title}`, title, file: "tests/test_a.py" };
    expect((await run(context, PYTEST, "VENV/pytest", { only })).statuses).toEqual({ [only.id]: "passed" });
  });

  test("gives no report when it is asked only to collect", async (context) => {
    const ran = await run(context, { "test_a.py": "def test_a(): pass" }, "VENV/pytest --collect-only");
    expect(ran).toMatchObject({ exitCode: 0, report: undefined });
  });

  test("leaves alone the runners that a test starts, in its process or another", async (context) => {
    const files = {
      "inner.py": "def test_inner(): pass\n",
      "test_outer.py": `import os, pytest, subprocess, sys
def test_outer():
    assert "it's scratch" not in " ".join([*os.environ.values(), *sys.path])
    assert pytest.main(["inner.py"]) == 0
    subprocess.run([sys.executable, "-m", "pytest", "inner.py"], check=True)
`,
    };
    expect((await run(context, files, "VENV/pytest")).statuses).toEqual({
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
    const ran = await run(context, UNITTEST, "VENV/python -m unittest", { only });
    expect(ran.statuses).toEqual({ [only.id]: "passed" });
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
