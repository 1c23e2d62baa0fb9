import type { Check } from "../schema/goal/goal.ts";
import type { Evidence } from "../store/evidence.ts";
import { emptyRoll, type Roll } from "./roll.ts";

/** The roll of every check, and the tree on which they were last called. */
export interface Ledger {
  tree: string | null;
  rolls: Record<string, Roll>;
}

export const EMPTY_LEDGER: Ledger = { tree: null, rolls: {} };

export function loadLedger(evidence: Evidence, name: string | null): Ledger {
  return name === null ? EMPTY_LEDGER : evidence.get<Ledger>(name);
}

/** A check whose command has changed starts with a clean roll. */
export function rollOf({ rolls }: Ledger, { name, run }: Check): Roll {
  const roll = Object.hasOwn(rolls, name) ? rolls[name] : undefined;
  return roll?.command === run ? roll : emptyRoll(run);
}

/** `ledger`, with these tests of each check marked as flaky. */
export function withFlaky(ledger: Ledger, ids: ReadonlyMap<string, ReadonlySet<string>>): Ledger {
  const rolls = Object.entries(ledger.rolls).map(([name, roll]) => {
    const flaky = ids.get(name) ?? new Set();
    return [
      name,
      { ...roll, tests: roll.tests.map((test) => (flaky.has(test.id) ? { ...test, flaky: true } : test)) },
    ];
  });
  return { ...ledger, rolls: Object.fromEntries(rolls) };
}

/** Every file that a runner has named as holding tests. */
export function testFilesIn({ rolls }: Ledger): string[] {
  const files = Object.values(rolls).flatMap(({ tests, owed }) => [
    ...owed,
    ...tests.map(({ file }) => file),
  ]);
  return [...new Set(files)].filter((file) => file !== undefined).sort();
}
