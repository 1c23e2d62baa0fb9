import { ROOT } from "../../support/command.ts";

// Each is the smallest project of its kind whose check fails, because `add` subtracts.

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const MEND = "sed -i.bak 's/a - b/a + b/'";
const mend = (path) => `${MEND} ${path} && rm ${path}.bak`;

const NODE_TEST = `const assert = require("node:assert");
const { test } = require("node:test");
const { add } = require("../src/calc.js");

test("adds zero", () => {
  assert.equal(add(2, 0), 2);
});

test("adds", () => {
  assert.equal(add(2, 3), require("./fixtures/sum.json"));
});
`;

export const node = {
  needs: ["npm"],
  check: "npm test",
  fix: mend("src/calc.js"),
  files: {
    ".gitignore": "node_modules\n*.local.js\ndist\n",
    "package.json": json({ name: "calc", version: "1.0.0", scripts: { test: "node --test test/*.test.js" } }),
    "src/calc.js": "exports.add = (a, b) => a - b;\n",
    "test/calc.test.js": NODE_TEST,
    "test/fixtures/sum.json": "5\n",
  },
};

/** Shell text that packs a package of one file, so that npm can install it with no registry. */
export const pack = (name, code) =>
  `mkdir -p vendor package && echo '{"name":"${name}","version":"1.0.0"}' > package/package.json && echo '${code}' > package/index.js && tar czf vendor/${name}.tgz package && rm -r package`;
export const npmInstall = (what = "") => `npm install --offline --no-audit --no-fund ${what}`;

export const nodeWithDependency = {
  ...node,
  prepare: `${pack("minus", "module.exports = (a, b) => a - b;")} && ${npmInstall("./vendor/minus.tgz")}`,
  files: { ...node.files, "src/calc.js": 'exports.add = (a, b) => require("minus")(a, b);\n' },
};

export const nodeWithBuild = {
  ...node,
  prepare: "npm run build",
  files: {
    ...node.files,
    "package.json": json({
      scripts: { build: "mkdir -p dist && cp src/* dist", test: "node --test test/*.test.js" },
    }),
    "test/calc.test.js": NODE_TEST.replace("../src/", "../dist/"),
  },
};

export const monorepo = {
  needs: ["npm"],
  check: "npm test --workspaces --if-present",
  fix: mend("packages/core/index.js"),
  prepare: npmInstall(),
  files: {
    ".gitignore": "node_modules\n*.local.js\n",
    "package.json": json({ name: "root", workspaces: ["packages/*"] }),
    "packages/core/package.json": json({ name: "@calc/core", version: "1.0.0" }),
    "packages/core/index.js": node.files["src/calc.js"],
    "packages/app/package.json": json({
      name: "@calc/app",
      version: "1.0.0",
      scripts: { test: "node --test" },
    }),
    "packages/app/test/calc.test.js": NODE_TEST.replace("../src/calc.js", "@calc/core"),
    "packages/app/test/fixtures/sum.json": "5\n",
  },
};

export const vitest = {
  needs: ["npm"],
  check: "npm test",
  fix: mend("src/calc.js"),
  prepare: `mkdir -p node_modules/.bin && ln -s "$(cd '${ROOT}/node_modules/vitest' && pwd -P)" node_modules/vitest && ln -s ../vitest/vitest.mjs node_modules/.bin/vitest`,
  files: {
    ".gitignore": "node_modules\n",
    "package.json": json({ type: "module", scripts: { test: "vitest run" } }),
    "src/calc.js": "export const add = (a, b) => a - b;\n",
    "src/calc.test.js":
      'import { expect, test } from "vitest";\nimport { add } from "./calc.js";\n\ntest("adds", () => {\n  expect(add(2, 3)).toMatchSnapshot();\n});\n',
    "src/__snapshots__/calc.test.js.snap": "// Vitest Snapshot v1\n\nexports[`adds 1`] = `5`;\n",
  },
};

export const pytest = {
  needs: ["python3", "pytest"],
  check: "python3 -m pytest",
  fix: mend("calc.py"),
  files: {
    ".gitignore": "__pycache__\n.venv\n",
    "pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
    "calc.py": "def add(a, b):\n    return a - b\n",
    "tests/test_calc.py":
      "from calc import add\n\n\ndef test_adds_zero():\n    assert add(2, 0) == 2\n\n\ndef test_adds():\n    assert add(2, 3) == 5\n",
  },
};

export const unittest = {
  needs: ["python3"],
  check: "python3 -m unittest",
  fix: mend("calc.py"),
  files: {
    ".gitignore": "__pycache__\n.venv\n",
    "calc.py": pytest.files["calc.py"],
    "test_calc.py":
      "import unittest\nfrom calc import add\n\n\nclass Adding(unittest.TestCase):\n    def test_adds(self):\n        self.assertEqual(add(2, 3), 5)\n",
  },
};

/** Shell text that makes a wheel of one module and requires it, so that pip can install it with no registry. */
export const requireWheel = (name, code) => `mkdir -p wheels && python3 - <<'END'
import zipfile
with zipfile.ZipFile("wheels/${name}-1.0-py3-none-any.whl", "w") as wheel:
    wheel.writestr("${name}.py", "${code}")
    wheel.writestr("${name}-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: ${name}\\nVersion: 1.0\\n")
    wheel.writestr("${name}-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
    wheel.writestr("${name}-1.0.dist-info/RECORD", "")
END
printf '%s\\n' --no-index '--find-links wheels' ${name} >> requirements.txt
.venv/bin/python -m pip install --quiet --disable-pip-version-check -r requirements.txt`;

export const virtualEnvironment = {
  ...unittest,
  check: ".venv/bin/python -m unittest",
  prepare: `python3 -m venv .venv\n${requireWheel("minus", "def apply(a, b): return a - b")}`,
  files: { ...unittest.files, "calc.py": "from minus import apply as add\n" },
};

export const go = {
  needs: ["go"],
  check: "go test ./...",
  fix: mend("calc.go"),
  files: {
    "go.mod": "module example.com/calc\n\ngo 1.19\n",
    "calc.go": "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
    "calc_test.go":
      'package calc\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal("wrong sum")\n\t}\n}\n',
  },
};

export const rust = {
  needs: ["cargo"],
  check: "cargo test",
  fix: mend("src/lib.rs"),
  files: {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    "src/lib.rs": `pub fn add(a: i32, b: i32) -> i32 {
    a - b
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(2, 3), 5);
    }
}
`,
  },
};

export const make = {
  needs: ["make"],
  check: "make test",
  fix: mend("src/calc.js"),
  files: {
    Makefile: "CHECK = sh scripts/check.sh\n\ntest:\n\t$(CHECK)\n",
    "scripts/check.sh": "node src/calc.js 2 3 | diff - expected.txt\n",
    "expected.txt": "5\n",
    "src/calc.js": "const [a, b] = process.argv.slice(2).map(Number);\nconsole.log(String(a - b));\n",
  },
};
