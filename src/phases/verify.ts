import { notices } from "../agent/notices.ts";
import { tell } from "../agent/tell.ts";
import { loopIn } from "../machine/loops.ts";
import { judgeRound } from "../machine/progress.ts";
import type { Judgement } from "../schema/events/pursuit.ts";
import type { Verdict } from "../schema/events/verification.ts";
import type { RunState } from "../schema/fold/state.ts";
import { finalReply, threadOf } from "../schema/fold/threads.ts";
import { oneLine, someOf } from "../util/format.ts";
import { commitMessage } from "../workspace/tracking/commit-message.ts";
import { commitRound } from "../workspace/tracking/commits.ts";
import { capSnapshots } from "../workspace/tracking/disk-cap.ts";
import { verdictOfFailingTests } from "./checking/failing-first.ts";
import { changedPaths, settleFiles } from "./checking/in-place.ts";
import type { GoalRun } from "./context.ts";
import { runResultHooks } from "./hooks/around-done.ts";
import { checkAndAccount } from "./test-changes/account.ts";

/**
 * Runs the checks and judges the round. A spent time budget does not stop it: the work may just have been finished.
 * False if the round must wait for a ruling on its changes to tests.
 */
export async function verify(run: GoalRun): Promise<boolean> {
  const { journal } = run;
  journal.record({ type: "phase.started", phase: "verify" });
  const tree = await settleFiles(run);
  const { latest, touched, renewal, spent } = journal.state;
  let changed = await changedPaths(run, latest?.tree, tree);

  const stands = changed.length === 0 && !touched && !renewal && !run.shell.hasJobs ? latest : null;
  const verdict =
    stands ??
    (await verdictOfFailingTests(run, tree)) ??
    (await checkAndAccount(run, tree, { mayWait: true }));
  if (!verdict) return false;
  // What has been put back is no part of the round.
  const left = await changedPaths(run, latest?.tree, verdict.tree);
  changed = changed.filter((path) => left.includes(path));
  const before = journal.state;
  const judgement = judgeRound(before, verdict, changed.length > 0);
  const dead_end = deadEndOf(before, verdict, judgement, changed);
  // Both come before the round is closed, so that after a kill they are done again and not lost.
  for (const text of verdict.passed ? [] : adviceFor(before, judgement, changed.length > 0))
    tell(journal, text);
  // A round that passes is committed once it is proven.
  if (judgement.trend === "better" && !verdict.passed)
    await commitRound(run, { tree: verdict.tree, ...commitMessage({ ...before, latest: verdict }) });
  await runResultHooks(run, verdict);
  journal.record({
    type: "verify.finished",
    round: spent.rounds,
    ...verdict,
    ran: !stands,
    judgement,
    dead_end,
  });
  await capSnapshots(run);
  return true;
}

/** A round that led nowhere, in a line for later plans: what it changed, and what came of that. */
function deadEndOf(
  state: RunState,
  { results, passed }: Verdict,
  { trend }: Judgement,
  changed: string[],
): string | undefined {
  if (passed || changed.length === 0 || trend === "better" || trend === "climbing") return undefined;
  const broken = results.flatMap(({ broken = [] }) => broken).slice(0, 3);
  const more = results.reduce((sum, { broken_count = 0 }) => sum + broken_count, 0) - broken.length;
  const failing = results
    .filter(({ passed, hidden }) => !passed && !hidden)
    .map(({ name, summary }) => `${name}: ${summary}`);
  const result =
    broken.length > 0
      ? `It broke ${broken.join(", ")}${more > 0 ? ` and ${more} more` : ""}`
      : `${trend === "same" ? "No gain" : "Worse"} (${someOf(failing, 2)})`;
  const words = oneLine(finalReply(threadOf(state)) ?? "", 120);
  return `Round ${state.spent.rounds} changed ${someOf(changed, 4)}${words && ` (the model: "${words}")`}. ${oneLine(result, 240)}.`;
}

function adviceFor(state: RunState, { remedy }: Judgement, changed: boolean): string[] {
  const loop = loopIn(state.actions);
  return [
    loop && notices.looping(loop),
    finalReply(threadOf(state))?.trim() === "" && notices.emptyReply(),
    remedy === "nudge" && !loop && notices.stuck(changed),
    (remedy === "replan" || remedy === "restart" || remedy === "escalate") && notices.replan(),
  ].filter((text) => typeof text === "string");
}
