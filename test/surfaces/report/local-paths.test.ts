import { expect, test } from "vitest";
import { withoutLocalPaths } from "../../../src/client/stored/redact.ts";

test.each([
  ["at /tmp/me/project/src/a.ts:3", "at src/a.ts:3"],
  ["(/tmp/run-1/copy-x/project/b.ts)", "(…/b.ts)"],
  ["in /tmp/me", "in …/"],
  ["file:///tmp/other/c.js and ~/keys/my/d", "file://…/c.js and …/d"],
  ["PATH=/tmp/me/bin:/tmp/you/bin", "PATH=…/bin:…/bin"],
])("%j is published as %j", (text, published) => {
  expect(withoutLocalPaths(text, ["/tmp/me/project"])).toBe(published);
});

test.each(["GET /api/users/3", "sh a.sh > /dev/null", "https://example.com/tmp/a", "src/tmp/a.ts"])(
  "%j is no local path",
  (text) => {
    expect(withoutLocalPaths(text, ["/tmp/me/project"])).toBe(text);
  },
);
