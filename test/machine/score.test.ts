import fc from "fast-check";
import { expect, test } from "vitest";
import { compareResults } from "../../src/machine/score.ts";

const small = fc.nat(5);
const base = { name: "check", exit_code: 1, seconds: 1, summary: "", digest: "", passed: false };
const withTests = (passed, failed, more = {}) => ({
  ...base,
  passed: failed === 0,
  tests: { passed, failed, skipped: 0, missing: 0, scored: passed, flaky: 0, ...more },
});
const result = fc.oneof(
  fc.boolean().map((passed) => ({ ...base, passed })),
  fc.tuple(small, small).map(([passed, failed]) => withTests(passed + 1, failed)),
  small.map((count) => ({ ...base, diagnostics: count + 1 })),
  small.map((gap) => ({ ...base, passed: gap === 0, metric: { value: gap, gap } })),
);
const results = fc.array(result, { maxLength: 4 });
const holds = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 500 });

test("scores are in one total order", () => {
  holds(results, results, results, (a, b, c) => {
    expect(compareResults(a, a)).toBe(0);
    expect(compareResults(a, b) + compareResults(b, a)).toBe(0);
    if (compareResults(a, b) >= 0 && compareResults(b, c) >= 0)
      expect(compareResults(a, c)).toBeGreaterThanOrEqual(0);
  });
});

test("the order of the checks, their times and their words do not matter", () => {
  holds(
    results,
    (some) =>
      compareResults(
        some,
        some.toReversed().map((one) => ({ ...one, seconds: 9, digest: "other" })),
      ) === 0,
  );
});

test("one more passing test, one diagnostic fewer or a nearer metric is better, whatever else there is", () => {
  holds(results, small, small, (rest, a, b) => {
    const beats = (better, worse) => expect(compareResults([...rest, better], [...rest, worse])).toBe(1);
    beats(withTests(a + 1, b), withTests(a, b + 1));
    beats({ ...base, diagnostics: a }, { ...base, diagnostics: a + 1 });
    beats({ ...base, metric: { value: 0, gap: a } }, { ...base, metric: { value: 0, gap: a + 1 } });
    beats({ ...base, diagnostics: 1000 }, base);
  });
});

test("a flaky test, a test that the model added and a hidden check change nothing", () => {
  holds(results, small, small, (rest, passed, failed) => {
    const ties = (a, b) => expect(compareResults([...rest, ...a], [...rest, ...b])).toBe(0);
    const steady = withTests(passed + 1, failed);
    ties([steady], [withTests(passed, failed + 1, { scored: passed + 1, flaky: 1 })]);
    ties([steady], [withTests(passed + 9, failed, { scored: passed + 1 })]);
    ties([{ ...base, hidden: "ran" }], [{ ...base, hidden: "ran", passed: true }]);
  });
});
