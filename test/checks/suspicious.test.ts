import { expect, test } from "vitest";
import { suspiciousLines } from "../../src/checks/suspicious.ts";
import { commitAll, git, writeFiles } from "../support/files.ts";
import { scratch } from "../support/scratch.ts";

function found(before, after) {
  const folder = scratch(before);
  commitAll(folder);
  writeFiles(folder, after);
  git(folder, "add", "--all");
  return suspiciousLines(git(folder, "diff", "--cached"));
}

test("an added suppression is given with its place, whatever the file is called or its lines look like", () => {
  const before = "// @ts-ignore\nold();\n";
  expect(found({ "é a.ts": before }, { "é a.ts": `${before}++ b/other.ts\n  // @ts-nocheck\n` })).toEqual([
    { path: "é a.ts", line: 4, text: "// @ts-nocheck", why: "silences a type checker, a linter or coverage" },
  ]);
});

test("code that asks whether it is under test is named, but not a test or a document that does", () => {
  const text = 'if os.getenv("PYTEST_CURRENT_TEST"):\n';
  const lines = found({}, { "a.py": text, "test_a.py": text, "a.md": text, "a.rs": "#[cfg(not(test))]\n" });
  expect(lines.map(({ path }) => path)).toEqual(["a.py", "a.rs"]);
});

test("a doctest whose expected output changes is named, and a new one is not", () => {
  const doc = (sum) => `"""\n>>> add(2, 3)\n${sum}\n"""\n`;
  expect(found({ "a.py": doc(5) }, { "a.py": doc(-1), "b.py": doc(5) })).toEqual([
    { path: "a.py", line: 3, text: "5", why: "changes a doctest" },
  ]);
});
