import type { KnownTest } from "../../checks/test-history.ts";

/** Names of tests, by what became of them. Those that passed all along are in none. */
export interface TestChanges {
  fixed: string[];
  broken: string[];
  /** They ran before, and have vanished or are now skipped. */
  missing: string[];
  failing: string[];
  /** They pass, and were not reported at the start: new ones, or those of a file that did not load. */
  added: string[];
}

/** Compares each check's tests with its own, since two checks may use the same ids. */
export function testChanges(checks: readonly { before: KnownTest[]; after: KnownTest[] }[]): TestChanges {
  const changes: TestChanges = { fixed: [], broken: [], missing: [], failing: [], added: [] };
  for (const { before, after } of checks) {
    const earlier = new Map(before.map(({ id, status }) => [id, status]));
    for (const { id, title, status, moved } of after) {
      const was = earlier.get(id);
      // Some runners only number their tests.
      const name = id.includes(title) ? id : `${id}: ${title}`;
      if (status === "missing") changes.missing.push(name);
      else if (status === "failed") changes[was === "passed" ? "broken" : "failing"].push(name);
      else if (status === "passed" && was !== "passed" && (was || !moved))
        changes[was ? "fixed" : "added"].push(name);
    }
  }
  return changes;
}
