import type { Check } from "../schema/goal/goal.ts";
import type { Evidence } from "../store/evidence.ts";
import { emptyHistory, type TestHistory } from "./test-history.ts";

/** The history of every check, and the tree on which they were last run. */
export interface Ledger {
  tree: string | null;
  rolls: Record<string, TestHistory>;
}

export const EMPTY_LEDGER: Ledger = { tree: null, rolls: {} };

export function loadLedger(evidence: Evidence, name: string | null): Ledger {
  return name === null ? EMPTY_LEDGER : evidence.get<Ledger>(name);
}

/** A check whose command has changed starts with a clean history. */
export function historyOf({ rolls }: Ledger, { name, run }: Check): TestHistory {
  const history = Object.hasOwn(rolls, name) ? rolls[name] : undefined;
  return history?.command === run ? history : emptyHistory(run);
}

/** `ledger`, with these tests of each check marked as flaky. */
export function withFlaky(ledger: Ledger, ids: ReadonlyMap<string, ReadonlySet<string>>): Ledger {
  const rolls = Object.entries(ledger.rolls).map(([name, history]) => {
    const flaky = ids.get(name) ?? new Set();
    return [
      name,
      {
        ...history,
        tests: history.tests.map((test) => (flaky.has(test.id) ? { ...test, flaky: true } : test)),
      },
    ];
  });
  return { ...ledger, rolls: Object.fromEntries(rolls) };
}

/** Every file that a runner has named as holding tests. */
export function testFilesIn({ rolls }: Ledger): string[] {
  const files = Object.values(rolls).flatMap(({ tests, removed = [], owed }) => [
    ...owed,
    ...[...tests, ...removed].map(({ file }) => file),
  ]);
  return [...new Set(files)].filter((file) => file !== undefined).sort();
}
