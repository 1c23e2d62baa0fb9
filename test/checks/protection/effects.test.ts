import { expect, test } from "vitest";
import { effectsOn, sortChanges } from "../../../src/checks/protection/effects.ts";

const CHANGES = {
  "a.test.js": { kind: "test", onlyAdds: true },
  "b.test.js": { kind: "test", onlyAdds: true },
  "edited.test.js": { kind: "test", onlyAdds: false },
  "helper.js": { kind: "support", onlyAdds: true },
  "check.sh": { kind: "harness", onlyAdds: true },
};

/** One test in a.test.js, which passes with these changes. */
function sorted(
  paths,
  { start = "passed", original = "passed", checkPasses, diagnostics, flaky, isFreed = false },
) {
  const changes = paths.map((path) => ({ path, ...CHANGES[path] }));
  const one = { id: "a", title: "a", file: "a.test.js", required: true };
  const history = {
    tests: [{ ...one, status: "passed", start, flaky }],
    owed: [],
    start: { passed: start === "passed", hasTests: true, owed: [] },
  };
  const effects = effectsOn({
    changed: { history, passed: true },
    original: {
      check: { name: "tests", by: "user" },
      history: { tests: [{ ...one, status: original }], owed: [] },
      result: { passed: checkPasses ?? original === "passed" },
      seen: { diagnostics },
    },
    changes,
    isExempt: () => isFreed,
  });
  const { forUser, forReview } = sortChanges(changes, effects);
  return changes.map((change) =>
    forUser.includes(change) ? "user" : forReview.includes(change) ? "review" : "kept",
  );
}

const NEEDED = { start: "failed", original: "failed" };

// biome-ignore format: a table reads best with a row on each line
test.for([
  ["additions stay and an edit needs a review, when the starting tests pass", ["a.test.js", "check.sh", "edited.test.js"], { start: "failed" }, ["kept", "kept", "review"]],
  ["what may hide a regression needs a review, and other additions stay", ["a.test.js", "b.test.js", "helper.js"], { original: "failed" }, ["review", "kept", "review"]],
  ["what a failing test needs is the user's to allow", ["a.test.js", "helper.js", "edited.test.js"], NEEDED, ["user", "user", "review"]],
  ["with no likelier cause, a change to another test file is taken for the cause", ["b.test.js"], NEEDED, ["user"]],
  ["a failing test that the user has freed needs its helper reviewed, and no more", ["helper.js"], { ...NEEDED, isFreed: true }, ["review"]],
  ["a flaky test counts against its own file", ["a.test.js"], { ...NEEDED, flaky: true }, ["user"]],
  ["a flaky test does not count against another test file", ["b.test.js"], { ...NEEDED, flaky: true }, ["kept"]],
  ["added tests may be what meets a threshold of coverage", ["a.test.js"], { start: "failed", checkPasses: false }, ["kept"]],
  ["added lines that silence a checker need a review", ["a.test.js"], { checkPasses: false, diagnostics: 1 }, ["review"]],
  ["a script may not be what makes a failing check pass", ["a.test.js", "check.sh"], { start: "failed", checkPasses: false }, ["kept", "user"]],
])("%s", ([, paths, facts, expected]) => {
  expect(sorted(paths, facts)).toEqual(expected);
});
