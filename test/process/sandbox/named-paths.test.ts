import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { hiddenPaths } from "../../../src/phases/permissions/sandbox-policy.ts";
import { scratch } from "../../support/scratch.ts";

const FILES = ["cases/a.py", "my cases/a.py", "shared.py", "project/src/a.py", "project/tests/held_out/a.py"];

test.each([
  ["pytest ../cases/a.py::test_one src/a.py", ["cases/a.py"]],
  ['/bin/sh -c "pytest ../cases/*.py" > /dev/null', ["cases"]],
  ["pytest --rootdir='../my cases'", ["my cases"]],
  ["pytest tests/held_out", ["project/tests/held_out"]],
  ["python3 ../shared.py", []],
  ["cd .. && grep -r x . / /tmp ~ project/src", []],
])("of the paths in `%s`, these are hidden: %j", (line, expected) => {
  const home = scratch(Object.fromEntries(FILES.map((path) => [path, ""])));
  const checks = [
    { run: line, by: "user", hidden: true },
    { run: "python3 ../shared.py", by: "user" },
    { run: "cat ../cases/a.py", by: "model" },
  ];
  const hidden = hiddenPaths({ workspace: join(home, "project"), settings: {}, goal: { checks } });
  expect(hidden.map((path) => relative(home, path))).toEqual(expected);
});
