import { mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { needs, useInstalled } from "../../support/programs.ts";
import { NODE_PACKAGES, nodeModules, PYTHON_PACKAGES, pythonVenv } from "../../support/runners.ts";
import { bash } from "../../support/script.ts";
import { PROJECTS } from "./projects.ts";
import { expectDone } from "./to-done.ts";

vi.setConfig({ testTimeout: 340_000 });

const sh = (line) => (cwd, env) => execa("sh", ["-ec", line], { cwd, env, extendEnv: false });
const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const PYTHON = {
  ".gitignore": ".venv\n__pycache__\n*.egg-info\n",
  "src/answer/__init__.py": "ANSWER = 41\n",
  "tests/test_it.py": "from answer import ANSWER\n\ndef test_it():\n    assert ANSWER == 42\n",
};
const python = (settings) => ({
  source: "src/answer/__init__.py",
  files: {
    ...PYTHON,
    "pyproject.toml": `[project]\nname = "answer"\nversion = "1"\nrequires-python = ">=3.9"\n${settings}`,
  },
});

/** The index that this machine's pip uses, for the tools that do not read pip's settings. */
async function pythonIndex() {
  const { stdout } = await execa(`${await pythonVenv()}/bin/pip`, ["config", "get", "global.index-url"], {
    reject: false,
  });
  return process.env.PIP_INDEX_URL ?? (stdout || "https://pypi.org/simple");
}

test("a CMake project that the user has configured keeps its options in the proof", async (context) => {
  needs(context, "cmake", "cc");
  const { files, source } = PROJECTS.ctest;
  const lists = `${files["CMakeLists.txt"]}if(NOT CHOSEN)\n  message(FATAL_ERROR "not chosen")\nendif()\n`;
  await expectDone({
    files: { ...files, ".gitignore": "mine\n", "CMakeLists.txt": lists },
    source,
    prepare: sh("cmake -S . -B mine -DCHOSEN=1 && cmake --build mine"),
    commands: ["ctest --test-dir mine"],
  });
});

test("the members of a Cargo workspace under a root package are tested", async (context) => {
  needs(context, "cargo");
  await expectDone({
    files: {
      ".gitignore": "target\n",
      "Cargo.toml": `${crate("root")}[workspace]\nmembers = ["part"]\n`,
      "src/lib.rs": "#[test]\nfn fine() {}\n",
      "part/Cargo.toml": crate("part"),
      "part/src/lib.rs": "pub const ANSWER: u8 = 41;\n",
      "part/tests/it.rs": "#[test]\nfn it() { assert_eq!(part::ANSWER, 42); }\n",
    },
    source: "part/src/lib.rs",
    commands: ["cargo test --workspace"],
  });
});

test("Poetry's own environment is used, also in the proof", async () => {
  const pip = `${await pythonVenv()}/bin/pip`;
  // Among the caches, as by default: the sandbox hides other temporary folders.
  const environments = mkdtempSync(join(dirname(await pythonVenv()), "poetry-"));
  onTestFinished(() => rmSync(environments, { recursive: true, force: true }));
  await expectDone({
    ...python('[tool.poetry]\npackages = [{ include = "answer", from = "src" }]\n'),
    env: {
      PATH: `${process.env.PATH}:${await pythonVenv(PYTHON_PACKAGES.poetry)}/bin`,
      POETRY_VIRTUALENVS_PATH: environments,
    },
    prepare: sh(
      `poetry install && ${pip} --python "$(poetry env info --executable)" install -q -i ${await pythonIndex()} pytest`,
    ),
    commands: ["poetry run python -m pytest"],
  });
});

test("the packages that uv linked still count as the user's after the model adds one", async (context) => {
  useInstalled();
  needs(context, "uv");
  await expectDone({
    ...python('dependencies = []\n[tool.pytest.ini_options]\npythonpath = ["src"]\n'),
    env: { UV_DEFAULT_INDEX: await pythonIndex(), UV_LINK_MODE: "hardlink" },
    prepare: sh("uv sync && uv pip install pytest"),
    // A new link to a file, which an install in any other project makes too.
    actions: [bash("uv add six && ln .venv/lib/*/site-packages/pytest/__init__.py link && rm link")],
    commands: [".venv/bin/python -m pytest"],
  });
});

test("a worktree gets the project's Python environment, which imports the worktree's code", async () => {
  const pip = `${await pythonVenv()}/bin/pip --python .venv/bin/python install -q -i ${await pythonIndex()}`;
  await expectDone({
    ...python(""),
    prepare: sh(
      `python3 -m venv --without-pip .venv && ${pip} --no-compile pytest && echo "$PWD/src" > "$(echo .venv/lib/*/site-packages)/answer.pth"`,
    ),
    flags: ["--worktree"],
    commands: [".venv/bin/python -m pytest"],
  });
});

test("a project on Yarn's Plug'n'Play is proven in a copy", async () => {
  const receipt = await expectDone({
    files: {
      ".gitignore": ".pnp.*\n.yarn\n",
      "yarn.lock": "",
      "package/package.json": '{ "name": "part", "version": "1.0.0" }',
      "package/index.js": "",
      "package.json": JSON.stringify({
        scripts: { test: "node --test" },
        dependencies: { part: "file:part.tgz" },
      }),
      "answer.js": "module.exports = 41;\n",
      "a.test.js": `require("node:test")("it", () => {
        require("part");
        require("node:assert").equal(require("./answer.js"), 42);
      });`,
    },
    source: "answer.js",
    env: {
      PATH: `${await nodeModules(NODE_PACKAGES.yarnBerry)}/.bin:${process.env.PATH}`,
      YARN_ENABLE_TELEMETRY: "0",
    },
    prepare: sh(
      "tar czf part.tgz package && rm -r package && YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install",
    ),
    commands: ["yarn test"],
  });
  expect(receipt.proof.dependencies).toBe("installed");
});

test("a repository with two languages gets a check for each", async (context) => {
  needs(context, "go");
  await expectDone({
    files: {
      "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
      "a.test.js": 'require("node:test")("fine", () => {});',
      "server/go.mod": "module server\n\ngo 1.19\n",
      "server/answer.go": "package server\n\nconst Answer = 41\n",
      "server/answer_test.go":
        'package server\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {\n\tif Answer != 42 {\n\t\tt.Fail()\n\t}\n}\n',
    },
    source: "server/answer.go",
    commands: ["npm test", "cd server && go test ./..."],
  });
});
