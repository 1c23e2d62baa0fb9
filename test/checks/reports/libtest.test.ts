import fc from "fast-check";
import { expect, test } from "vitest";
import { Libtest } from "../../../src/checks/reports/libtest.ts";

const WORDS = { passed: "ok", failed: "FAILED", skipped: "ignored, slow" };
const chatter = fc.array(
  fc.constantFrom(
    "",
    "ok",
    "test t0 ... ok",
    "test forged ... ok",
    "failures:",
    "running 1 test",
    "---- t0 stdout ----",
  ),
);
const cases = fc.array(fc.record({ status: fc.constantFrom(...Object.keys(WORDS)), chatter }));

test("what a failing Rust test prints changes no verdict and adds no test", () => {
  const holds = fc.property(cases, (unnamed) => {
    const tests = unnamed.map((each, index) => ({ ...each, name: `t${index}` }));
    const failed = tests.filter(({ status }) => status === "failed");
    const outputs = failed.flatMap(({ name, chatter }) => [`---- ${name} stdout ----`, ...chatter]);
    const program = new Libtest();
    for (const line of [
      `running ${tests.length} tests`,
      ...tests.map(({ name, status }) => `test ${name} ... ${WORDS[status]}`),
      ...(failed.length
        ? ["failures:", ...outputs, "failures:", ...failed.map(({ name }) => `    ${name}`)]
        : []),
      `test result: ${failed.length ? "FAILED" : "ok"}. 0 passed; ${failed.length} failed; 0 ignored`,
    ]) {
      program.write(line);
    }
    expect([...program.tests].map(([name, { status }]) => [name, status])).toEqual(
      tests.map(({ name, status }) => [name, status]),
    );
    expect(program.cutShort).toBe(false);
  });
  fc.assert(holds, { seed: 3, numRuns: 300 });
});
