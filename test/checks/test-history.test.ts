import fc from "fast-check";
import { expect, test } from "vitest";
import { changeContextOf } from "../../src/checks/change-context.ts";
import { emptyHistory, updateHistory } from "../../src/checks/test-history.ts";
import { EMPTY_STATE } from "../../src/schema/fold/state.ts";

const plain = {
  sameTree: false,
  addedByModel: () => false,
  isExcused: () => false,
  hasStartingTests: true,
  removedBy: () => [],
  isChanged: () => false,
  isGenerated: () => false,
  isKnownFailing: () => false,
  mayMove: () => false,
  declaresTests: () => true,
};
const report = (statuses, file = "a.js") => ({
  runners: [],
  loadErrors: [],
  tests: Object.entries(statuses).map(([title, status]) => ({
    id: `${file} > ${title}`,
    title,
    file,
    status,
  })),
});
const after = (reports, now = {}) =>
  reports.reduce(({ history }, next) => updateHistory(history, next, { ...plain, ...now }), {
    history: emptyHistory("t"),
  });
const statuses = ({ history }) =>
  Object.fromEntries(history.tests.map(({ title, status }) => [title, status]));

test("a test that has ever run is in the history for good, and is missing whenever it does not run", () => {
  const one = fc.dictionary(fc.constantFrom("a", "b", "c"), fc.constantFrom("passed", "failed", "skipped"));
  fc.assert(
    fc.property(fc.array(one, { minLength: 1, maxLength: 6 }), (runs) => {
      const now = statuses(after(runs.map((run) => report(run))));
      for (const title of ["a", "b", "c"]) {
        const ran = (run) => run[title] === "passed" || run[title] === "failed";
        expect(now[title]).toBe(runs.some(ran) && !ran(runs.at(-1)) ? "missing" : runs.at(-1)[title]);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("output that cannot be read leaves every known test missing", () => {
  expect(statuses(after([report({ a: "failed" }), undefined]))).toEqual({ a: "missing" });
});

test("a test is flaky only if it passes and fails on one tree, and stays so", () => {
  const runs = [report({ a: "failed", b: "failed" }), report({ a: "passed", b: "failed" })];
  expect(after(runs).newlyFlaky).toEqual([]);
  const seen = after(runs, { sameTree: true });
  expect(seen.newlyFlaky).toEqual(["a.js > a"]);
  expect(updateHistory(seen.history, runs[1], plain).history.tests.map(({ flaky }) => flaky)).toEqual([
    true,
    false,
  ]);
});

test("a namesake in another file stands in only for a test that may move, and for one alone", () => {
  const twins = {
    runners: [],
    loadErrors: [],
    tests: [...report({ a: "failed" }).tests, ...report({ a: "failed" }, "b.js").tests],
  };
  const counted = (now) =>
    after([twins, report({ a: "passed" }, "c.js")], now).history.tests.map(({ status }) => status);
  expect(counted({})).toEqual(["passed", "missing", "missing"]);
  expect(counted({ mayMove: () => true })).toEqual(["passed", "missing"]);
});

const unloaded = (file) => ({ runners: [], tests: [], loadErrors: [{ file, message: "" }] });

test.for([
  ["a.js", "a.js", []],
  ["a.js", "b.js", ["a.js"]],
  [".", "a_test.go", []],
  [".", "test/a.js", []],
  ["pkg", "pkg/a_test.go", []],
  ["pkg", "other/a_test.go", ["pkg"]],
])("after %s did not load, a test in %s leaves %j owed", ([broken, file, owed]) => {
  expect(after([unloaded(broken), report({ a: "passed" }, file)]).history.owed).toEqual(owed);
});

test("a source file that broke a working build owes no test, since the known ones must come back", () => {
  const passing = report({ a: "passed" }, "app/lib.rs");
  expect(statuses(after([passing, unloaded("dependency/lib.rs")]))).toEqual({ a: "missing" });
  expect(after([passing, unloaded("dependency/lib.rs"), passing]).history.owed).toEqual([]);
});

test("the user's change excuses the tests that go with it, but not one that the model had already lost", async () => {
  const state = { ...EMPTY_STATE, renewal: { files: ["runner.config.js"], all: true } };
  const { isExcused } = (await changeContextOf(state, { tree: "t", sameTree: false }))({});
  const { history } = after([
    report({ a: "failed", b: "failed", c: "passed" }),
    report({ b: "failed", c: "passed" }),
  ]);
  expect(statuses(updateHistory(history, report({ c: "passed" }), { ...plain, isExcused }))).toEqual({
    a: "missing",
    c: "passed",
  });
});

test("a generated name stands in for one other of its file, so a test that vanishes is still missed", () => {
  const now = { isGenerated: ({ title }) => title !== "adds" };
  const first = report({ "rolls 17": "failed", "on Monday": "passed", adds: "passed" });
  expect(
    statuses(after([first, report({ "on Tuesday": "passed", "rolls 4": "passed", other: "passed" })], now)),
  ).toEqual({
    "on Tuesday": "passed",
    "rolls 4": "passed",
    other: "passed",
    adds: "missing",
  });
  const fewer = after([first, report({ "rolls 4": "passed", adds: "passed" })], now);
  expect(statuses(fewer)).toMatchObject({ "on Monday": "missing" });
});

test("a test that went with a change is required again once that change is undone", () => {
  const both = report({ a: "passed", b: "passed" });
  const changed = { ...plain, removedBy: () => ["a.js"], isChanged: () => true };
  const { history } = after([both, report({ a: "passed" })], changed);
  expect(history.removed).toMatchObject([{ title: "b", by: ["a.js"] }]);
  const later = (now) => statuses(updateHistory(history, report({ a: "passed" }), { ...plain, ...now }));
  expect(later({ isChanged: () => true })).toEqual({ a: "passed" });
  expect(later({})).toEqual({ a: "passed", b: "missing" });
});

test("known_failing excuses only a test that failed at the start", () => {
  const runs = [report({ a: "failed", b: "passed" }), report({ a: "failed", b: "failed" })];
  const { history } = after(runs, { isKnownFailing: () => true });
  expect(history.tests.map(({ knownFailing }) => knownFailing)).toEqual([true, undefined]);
});
