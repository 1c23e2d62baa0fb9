import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DiagnosticCounter } from "../../../src/checks/reports/diagnostics.ts";
import { needs } from "../../support/programs.ts";
import { NODE_PACKAGES, nodeModules, PYTHON_PACKAGES, pythonVenv } from "../../support/runners.ts";
import { scratch } from "../../support/scratch.ts";

const OUR_BIN = join(import.meta.dirname, "../../../node_modules/.bin");
const times = (count, line) => Array.from({ length: count }, (_, n) => line.replaceAll("N", n)).join("\n");
const go = (body) => ({ "go.mod": "module m\ngo 1.19\n", "a.go": `package m\n${body}\n` });

function count(text, size = Number.POSITIVE_INFINITY) {
  const counter = new DiagnosticCounter();
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) counter.write(bytes.subarray(at, at + size));
  return counter.count;
}

test.for([
  ["tsc --noEmit a.ts", 3, { "a.ts": times(3, 'const aN: number = "";') }],
  ["tsc --noEmit --pretty a.ts", 3, { "a.ts": times(3, 'const aN: number = "";') }],
  [
    "eslint --rule no-debugger:2 --rule no-var:1 --no-config-lookup a.js",
    4,
    { "a.js": times(2, "debugger; var aN;") },
  ],
  ["biome lint a.js", 31, { "a.js": `${times(30, "debugger;")}\nconst unused = 1;` }],
  ["ruff check --no-cache", 3, { "a.py": times(3, "import mN") }],
  ["ruff check --no-cache && ruff check --no-cache", 0, { "a.py": "" }],
  ["mypy --cache-dir=/dev/null a.py", 3, { "a.py": times(3, 'aN: int = ""') }],
  ["gcc -Wall -fsyntax-only a.c", 3, { "a.c": "int f(void) { int unused; return a + b; }" }],
  ["rustc --crate-type=lib a.rs", 3, { "a.rs": times(3, 'pub const AN: u8 = "";') }],
  ["go build", 4, go(times(4, 'var aN int = ""'))],
  ["go vet", 2, go(`import "fmt"\n${times(2, 'func fN() { fmt.Printf("%d", "") }')}`)],
  ["javac A.java", 120, { "A.java": `class A {\n${times(120, 'int aN = "";')}\n}` }],
])("%s counts as %i", async ([command, expected, files], context) => {
  const program = command.split(" ")[0];
  if (["gcc", "rustc", "go", "javac"].includes(program)) needs(context, program);
  const tools = [
    `${await pythonVenv(PYTHON_PACKAGES.tools)}/bin`,
    `${await nodeModules(NODE_PACKAGES.tools)}/.bin`,
  ];
  const env = { PATH: [OUR_BIN, process.env.PATH, ...tools].join(":") };
  const { all } = await execa(command, { shell: true, cwd: scratch(files), env, all: true, reject: false });
  expect(count(all), all).toBe(expected);
});

test("output with no diagnostics in it has no count", () => {
  expect(count("error: something failed\n3 tests failed\n    a_test.go:4: got 3\n")).toBeUndefined();
});

test("the counts of tools that run in turn add up, however the output is cut into chunks", () => {
  const outputs = fc.constantFrom(
    ["é.ts(1,7): error TS2322: No.\n  More about it.", 1],
    ["  1:1  error  No  rule\n  2:1  warning  No  rule\n\n✖ 2 problems (1 error, 1 warning)", 2],
    ["a.c:1:2: error: no\na.c:1:2: note: here\n1 error generated.", 1],
    ["error[E0308]: no\n --> a.rs:1:1\nerror: aborting due to 1 previous error", 1],
    ["Found 40 errors.", 40],
  );
  const adds = fc.property(
    fc.array(outputs, { minLength: 1 }),
    fc.integer({ min: 1, max: 50 }),
    (runs, size) => {
      expect(count(runs.map(([text]) => text).join("\n"), size)).toBe(
        runs.reduce((sum, [, each]) => sum + each, 0),
      );
    },
  );
  fc.assert(adds, { seed: 5 });
});
