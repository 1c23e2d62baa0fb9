export const TESTS = 100_000;

interface Sample {
  name: string;
  goesTo: string;
  text(cwd: string): string;
}

const json = JSON.stringify;
const each = (line: (n: number, failed: boolean) => string): string =>
  Array.from({ length: TESTS }, (_, n) => line(n, n % 10 === 0))
    .filter(Boolean)
    .join("\n");
const file = (n: number): string => `test/part-${Math.floor(n / 100)}.test.js`;
const why = (n: number): string => `AssertionError: expected ${n} to be 0\n    at check (${file(n)}:12:5)`;
const xml = (): string =>
  `<testsuite>${each((n, failed) => {
    const body = failed ? `<failure message="expected 0">${why(n)}</failure>` : "";
    return `<testcase classname="app.Part${Math.floor(n / 100)}Test" name="handlesCase${n}" time="0.001">${body}</testcase>`;
  })}</testsuite>`;

export const SAMPLES: Sample[] = [
  {
    name: "probes",
    goesTo: "scratch/results/1.records",
    text: (cwd) =>
      `${json({ is: "runner", name: "jest" })}\n${each((n, failed) =>
        json({
          is: "test",
          title: `the parser > handles case ${n}`,
          file: `${cwd}/${file(n)}`,
          ...(failed ? { status: "failed", message: why(n) } : { status: "passed" }),
        }),
      )}`,
  },
  {
    name: "tape",
    goesTo: "scratch/results/1.records",
    text: (cwd) =>
      `${json({ is: "runner", name: "tape" })}\n${each((n, failed) =>
        json({
          is: "assertion",
          group: `handles case ${Math.floor(n / 5)}`,
          serial: Math.floor(n / 5),
          file: `${cwd}/${file(n)}`,
          ...(failed ? { status: "failed", message: why(n) } : { status: "passed" }),
        }),
      )}`,
  },
  {
    name: "TAP",
    goesTo: "stdout",
    text: () =>
      `TAP version 13\n${each((n, failed) =>
        failed
          ? `# handles case ${n}\nnot ok ${n + 1} should be equal\n  ---\n    actual: ${n}\n    at: ${file(n)}:12:5\n  ...`
          : `ok ${n + 1} should be equal`,
      )}\n1..${TESTS}`,
  },
  {
    name: "go test",
    goesTo: "scratch/results/1.go",
    text: () =>
      each((n, failed) => {
        const Test = `TestParser/case_${n}`;
        const event = (Action: string, Output?: string): string =>
          json({
            Time: "2025-01-01T00:00:00.000000000Z",
            Action,
            Package: `example.com/m/p${n % 100}`,
            Test,
            Output,
          });
        return [
          event("run"),
          event("output", `=== RUN   ${Test}\n`),
          ...(failed ? [event("output", `    a_test.go:12: got ${n}\n`)] : []),
          event("output", `--- ${failed ? "FAIL" : "PASS"}: ${Test} (0.00s)\n`),
          event(failed ? "fail" : "pass"),
        ].join("\n");
      }),
  },
  {
    name: "cargo test",
    goesTo: "scratch/results/1.cargo",
    text: (cwd) =>
      [
        json({ cwd, root: cwd }),
        "     Running unittests src/lib.rs (target/debug/deps/app-0123456789abcdef)",
        `running ${TESTS} tests`,
        each((n, failed) => `test parser::tests::case_${n} ... ${failed ? "FAILED" : "ok"}`),
        "failures:",
        each((n, failed) =>
          failed ? `---- parser::tests::case_${n} stdout ----\npanicked at src/lib.rs:12:5:\n${n}` : "",
        ),
        "failures:",
        each((n, failed) => (failed ? `    parser::tests::case_${n}` : "")),
        "test result: FAILED. 90000 passed; 10000 failed; 0 ignored",
      ].join("\n"),
  },
  {
    name: "pytest",
    goesTo: "scratch/results/$PYTEST_CURRENT_TEST.xml",
    text: xml,
  },
  {
    name: "unittest",
    goesTo: "scratch/results/1.unittest",
    text: (cwd) => {
      const name = (n: number): string => `test_${n} (part_${Math.floor(n / 100)}.Parser.test_${n})`;
      return [
        `${cwd}\n`,
        each((n, failed) => `${name(n)} ... ${failed ? "FAIL" : "ok"}`),
        each((n, failed) =>
          failed ? `${"=".repeat(70)}\nFAIL: ${name(n)}\n${"-".repeat(70)}\n${why(n)}` : "",
        ),
        `${"-".repeat(70)}\nRan ${TESTS} tests in 1.000s\n\nFAILED (failures=${TESTS / 10})`,
      ].join("\n");
    },
  },
  { name: "Surefire", goesTo: "target/surefire-reports/TEST-app.xml", text: xml },
  { name: "JUnit XML", goesTo: "junit.xml", text: xml },
];
