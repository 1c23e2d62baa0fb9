import { historyOf, loadLedger } from "../../checks/ledger.ts";
import type { KnownTest } from "../../checks/test-history.ts";
import type { TestChanges } from "../../schema/changes.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { Evidence } from "../../store/evidence.ts";
import { RunFolder } from "../../store/run-folder.ts";

/** What became of the tests of each visible check, since the first result that it had. */
export function testsOf(
  run: RunState,
  firsts: readonly { result: { name: string }; ledger: string | null }[],
): TestChanges {
  const evidence = new Evidence(new RunFolder(run.id));
  const now = loadLedger(evidence, run.latest?.ledger ?? null);
  const visible = run.goal?.checks.filter(({ hidden }) => !hidden) ?? [];
  return testChanges(
    visible.map((check) => {
      const first = firsts.find(({ result }) => result.name === check.name);
      const then = loadLedger(evidence, first?.ledger ?? null);
      return { before: historyOf(then, check).tests, after: historyOf(now, check).tests };
    }),
  );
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
