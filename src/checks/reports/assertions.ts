import { extended } from "./message.ts";
import type { ReportedTest } from "./report.ts";

export interface Assertion extends Omit<ReportedTest, "title"> {
  /** A failure that has no passing twin, such as `t.fail()` or a missed plan. */
  stray?: boolean | undefined;
}

/**
 * Names a group's assertions by their order, as their text and their running number both vary.
 * A stray failure is charged to the assertion before it: with a number of its own, it would look like a test
 * that vanished once the code was fixed.
 */
export function numbered(group: string, assertions: readonly Assertion[]): ReportedTest[] {
  const tests: ReportedTest[] = [];
  let count = 0;
  for (const { stray, ...assertion } of assertions) {
    if (!stray) count += 1;
    const ordinal = Math.max(count, 1);
    const earlier = tests[ordinal - 1];
    if (earlier?.status !== "failed") tests[ordinal - 1] = { ...assertion, title: `${group} #${ordinal}` };
    else if (assertion.status === "failed")
      earlier.message = extended(earlier.message, assertion.message ?? "");
  }
  return tests;
}
