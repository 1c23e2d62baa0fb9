import { notices } from "../agent/notices.ts";
import { tell } from "../agent/tell.ts";
import { attemptToKeep } from "../machine/race.ts";
import type { AttemptOutcome } from "../schema/events/attempts.ts";
import { warnOf } from "../store/warn.ts";
import { someOf } from "../util/format.ts";
import { restoreTree } from "../workspace/tracking/files.ts";
import type { RunContext } from "./context.ts";

/** Brings the best attempt's changes into the workspace, around the user's own. Gives that attempt's outcome. */
export async function mergeAttempt(run: RunContext): Promise<AttemptOutcome> {
  const { journal, snapshots } = run;
  const { race, attempts } = journal.state;
  const kept = attemptToKeep(journal.state);
  const own = kept && race?.states[kept.number - 1];
  if (!race || !kept?.end || !own) throw new Error(`Every attempt failed. ${attempts[0]?.end?.reason}`);

  // Its newest files may be half a round that nothing has checked.
  const work = { before: race.tree, after: kept.latest?.tree ?? race.tree };
  let conflicts: string[] = [];
  const merge = async (): Promise<string> => {
    const merged = await snapshots.merge({ ...work, onto: journal.state.tree ?? race.tree }, () => "onto");
    ({ conflicts } = merged);
    return merged.tree;
  };
  await restoreTree(run, merge, "untildone");

  const [before, onto] = [race.reference ?? race.tree, own.reference ?? race.tree];
  const after = journal.state.reference ?? before;
  const { tree: reference } = await snapshots.merge({ before, after, onto }, () => "after");
  journal.record({ type: "attempts.finished", kept: kept.number, reference, conflicts });
  tell(journal, notices.merged(run.workspace, conflicts));
  if (conflicts.length > 0)
    warnOf(journal)(
      `You and attempt ${kept.number} changed the same lines, and yours stay: ${someOf(conflicts)}.`,
    );
  if (kept.end.outcome === "failed") throw new Error(kept.end.reason);
  return kept.end.outcome;
}
