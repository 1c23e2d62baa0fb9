import { notices } from "../agent/notices.ts";
import { tell } from "../agent/tell.ts";
import { attemptToKeep } from "../machine/race.ts";
import { compareResults } from "../machine/score.ts";
import type { AttemptOutcome } from "../schema/events/attempts.ts";
import { stateOfAttempt } from "../schema/fold/attempts.ts";
import { isItemMet } from "../schema/fold/goal.ts";
import type { RunState } from "../schema/fold/state.ts";
import { warnOf } from "../store/warn.ts";
import { someOf } from "../util/format.ts";
import type { Snapshots } from "../workspace/snapshots.ts";
import { withoutRunsChanges } from "../workspace/tracking/authorship.ts";
import { commitMessage } from "../workspace/tracking/commit-message.ts";
import { commitRound } from "../workspace/tracking/commits.ts";
import { applyChange } from "../workspace/tracking/files.ts";
import type { RunContext } from "./context.ts";

/** Brings the best attempt's changes into the workspace, around the user's own. Gives that attempt's outcome. */
export async function mergeAttempt(run: RunContext): Promise<AttemptOutcome> {
  const { journal, snapshots } = run;
  const { race, attempts } = journal.state;
  const kept = attemptToKeep(journal.state);
  if (!race || !kept?.end) throw new Error(`Every attempt failed. ${attempts[0]?.end?.reason}`);

  const own = stateOfAttempt(journal.state, kept.number);
  const conflicts = await applyChange(run, race.tree, await workOf(own, snapshots, race.tree));

  const [before, onto] = [race.reference ?? race.tree, own.reference ?? race.tree];
  const after = journal.state.reference ?? before;
  const { tree: reference } = await snapshots.merge({ before, after, onto }, () => "after");
  journal.record({ type: "attempts.finished", kept: kept.number, reference, conflicts });
  tell(journal, notices.merged(run.workspace, conflicts));
  if (conflicts.length > 0)
    warnOf(journal)(
      `You and attempt ${kept.number} changed the same lines, and yours stay: ${someOf(conflicts)}.`,
    );
  if (kept.end.outcome !== "proven") await commitIfBetter(run);
  if (kept.end.outcome === "failed") throw new Error(kept.end.reason);
  return kept.end.outcome;
}

/**
 * The attempt's files as they were last checked, since its newest may be half a round. What its checks made stays
 * behind, or it would arrive as the run's own work, and be committed.
 */
async function workOf(own: RunState, snapshots: Snapshots, start: string): Promise<string> {
  const checked = own.latest?.tree ?? start;
  const { tree: others } = await withoutRunsChanges(own, snapshots, { tree: start }, checked);
  const edited = new Set((await snapshots.changes(others, checked)).map(({ path }) => path));
  const made = (await snapshots.changes(start, others))
    .filter(({ path, status }) => status === "added" && !edited.has(path))
    .map(({ path }) => path);
  return snapshots.graft(checked, start, made);
}

/** With one attempt, each round that got further would have been committed by now. */
async function commitIfBetter(run: RunContext): Promise<void> {
  const { state } = run.journal;
  const { latest, baseline, tree, items } = state;
  const isBetter = latest && baseline && compareResults(latest.results, baseline.results) > 0;
  if (tree && (isBetter || items.some(isItemMet))) await commitRound(run, { tree, ...commitMessage(state) });
}
