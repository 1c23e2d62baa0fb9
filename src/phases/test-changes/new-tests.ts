import { newTestChange, type TestChange } from "../../checks/protection/change.ts";
import type { Effect } from "../../checks/protection/effects.ts";
import type { Verdict } from "../../schema/events/verification.ts";
import { startedProtection } from "../checking/protect.ts";
import type { GoalRun } from "../context.ts";
import { runStartingTests } from "./starting-tests.ts";

/**
 * A new test file can patch the code as it loads, so what failed at the start must also pass without the new files.
 * Gives them if it does not. One that was `putBack` and is there again is the checks' own output.
 */
export async function neededNewTests(
  run: GoalRun,
  verdict: Verdict,
  putBack: ReadonlySet<string>,
): Promise<{ forUser: TestChange[]; effects: Effect[] }> {
  const none = { forUser: [], effects: [] };
  const { baseline, byproducts } = run.journal.state;
  if (!verdict.passed || !baseline?.results.some(({ tests, passed }) => tests && !passed)) return none;
  const protection = await startedProtection(run);
  const added = await protection.newTestsIn(verdict.tree);
  const workers = added.filter((path) => !putBack.has(path) && !byproducts.includes(path));
  if (workers.length === 0) return none;

  const withoutThem = async (): Promise<Effect[]> =>
    (await runStartingTests(run, protection, verdict, [])).filter(
      ({ needsUser, file }) => needsUser && file && !added.includes(file),
    );
  // Twice, so that no honest test is lost to a chance failure.
  const effects = (await withoutThem()).length > 0 ? await withoutThem() : [];
  return effects.length > 0 ? { forUser: workers.map(newTestChange), effects } : none;
}
