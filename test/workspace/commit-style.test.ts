import { expect, test } from "vitest";
import { styledLike } from "../../src/workspace/commits/style.ts";

const TYPED = ["feat(api): add a route", "fix: close the file", "Release 2"];

test.each([
  [[], "Fix the login", "Fix the login"],
  [["Add a route", "Close the file"], "Fix the login", "Fix the login"],
  [["add a route", "close the file"], "Fix the login", "fix the login"],
  [["add a route"], "README is stale", "README is stale"],
  [["Add a route.", "Close the file."], "Fix the login", "Fix the login."],
  [TYPED, "Fix the login", "fix: the login"],
  [TYPED, "Add a --json flag", "feat: add a --json flag"],
  [TYPED, "Add tests for the parser", "test: add tests for the parser"],
  [TYPED, "Docs(cli): explain flags", "docs(cli): explain flags"],
  [["feat: Add a route"], "Rename the module", "refactor: Rename the module"],
])("after %j, the subject %j is written %j", (earlier, subject, styled) => {
  expect(styledLike(earlier, subject)).toBe(styled);
});

test("a subject that is too long is cut after a whole word", () => {
  const words = "Make the parser accept trailing commas in lists and in objects";
  expect(styledLike([], `${words} everywhere else`)).toBe(`${words}…`);
  expect(styledLike([], `${words} whatever the mode`)).toBe(`${words} whatever…`);
});
