import { expect, test } from "vitest";
import { namesWorkspace } from "../../src/checks/copy-serves.ts";

test.for([
  ["cd /app && make", true],
  ["pytest --rootdir=/app/tests", true],
  ["/app/.venv/bin/pytest", false],
  ["pytest src/app ./app /apple", false],
])("whether `%s` reaches into /app from a copy is %s", ([command, reaches]) => {
  expect(namesWorkspace(command, "/app")).toBe(reaches);
});
