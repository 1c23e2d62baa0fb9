import type { Finding } from "./findings.ts";
import { extended } from "./message.ts";

export interface Assertion extends Omit<Finding, "title"> {
  /** A failure that has no passing twin, such as `t.fail()` or a missed plan. */
  stray?: boolean | undefined;
}

/**
 * Names a group's assertions by their order, as their text and their running number both vary.
 * A stray failure is charged to the assertion before it: with a number of its own, it would look like a test
 * that vanished once the code was mended.
 */
export function numbered(group: string, assertions: readonly Assertion[]): Finding[] {
  const findings: Finding[] = [];
  let count = 0;
  for (const { stray, ...assertion } of assertions) {
    if (!stray) count += 1;
    const ordinal = Math.max(count, 1);
    const earlier = findings[ordinal - 1];
    if (earlier?.status !== "failed") findings[ordinal - 1] = { ...assertion, title: `${group} #${ordinal}` };
    else if (assertion.status === "failed")
      earlier.message = extended(earlier.message, assertion.message ?? "");
  }
  return findings;
}
