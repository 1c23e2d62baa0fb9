import { historyOf } from "../../checks/ledger.ts";
import type { Requirement } from "../../schema/events/review.ts";
import type { Listing } from "../../tools/review-tools.ts";
import { someOf } from "../../util/format.ts";
import { checksOf, ledgerOf } from "../checking/run-checks.ts";
import type { RunContext } from "../context.ts";

/** Records a reviewer's table. Only a check or a test that exists can be said to show a requirement. */
export function recordRequirements(run: RunContext, listing: Listing): string {
  const checks = checksOf(run.journal.state, "visible");
  const ledger = ledgerOf(run);
  const unknown: string[] = [];

  const requirements = listing.requirements.map(({ text, check: named, test }): Requirement => {
    if (!named) return { text };
    const check = checks.find(({ name }) => name === named) ?? checks.find(({ run }) => run === named);
    const tests = check ? historyOf(ledger, check).tests : [];
    const isTestKnown = test ? tests.some(({ id }) => id.includes(test)) : false;
    if (check && test && isTestKnown) return { text, check: check.name, test };
    if (check && (!test || tests.length === 0)) return { text, check: check.name };
    unknown.push(check ? `the test "${test}"` : `the check "${named}"`);
    return { text };
  });
  run.journal.record({ type: "requirements.listed", requirements });
  if (unknown.length === 0) return "The table is saved.";
  const names = checks.map(({ name }) => `"${name}"`);
  return `The table is saved, with "not shown" for what does not exist: ${someOf(unknown)}. The checks are: ${someOf(names, 20)}.`;
}
