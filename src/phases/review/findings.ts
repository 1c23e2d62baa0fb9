import { existsSync } from "node:fs";
import { join } from "node:path";
import { paragraphs } from "../../agent/template.ts";
import { type Finding, liveFindings } from "../../schema/fold/review.ts";
import { completeChecks } from "../../schema/goal/given-checks.ts";
import type { Check } from "../../schema/goal/goal.ts";
import type { Proposal } from "../../tools/propose-checks.ts";
import type { Withdrawal } from "../../tools/review-tools.ts";
import { someOf } from "../../util/format.ts";
import { holdTrial } from "../checking/copy-trial.ts";
import { failureOf, permitChecks } from "../checking/draft.ts";
import { admitFiles, type DraftFile, isNamedIn, placeFiles, writeFiles } from "../checking/draft-files.ts";
import type { RunContext } from "../context.ts";
import { COPY_DIFFERS } from "./brief.ts";
import { inCopyWithoutHidden } from "./copy.ts";

/**
 * Adds those of a reviewer's checks that fail on the work as it is. They are tried in a fresh copy, since the
 * reviewer may have changed its own, which is at `copy`.
 */
export async function addFindings(run: RunContext, proposal: Proposal, copy: string): Promise<string> {
  const { journal } = run;
  const { review, goal, tree } = journal.state;
  if (!review?.seeks_findings || tree === null)
    throw new Error("Nothing was added: this review only answers the questions that it was given.");

  const known = liveFindings(journal.state);
  const files = await admitFiles(
    run,
    proposal.files ?? [],
    known.flatMap(({ files }) => files),
  );
  const proposed = completeChecks(proposal.checks, "model", goal?.checks).map(
    (check): Check => ({ ...check, drafted_in: "review" }),
  );
  await permitChecks(run, proposed, files, { asksInAuto: false });

  const failures = await inCopyWithoutHidden(run, tree, async (place) => {
    writeFiles(place.cwd, files);
    const failures = new Map<Check, string>();
    for (const check of proposed) {
      refuseStrayFiles(check, copy, place.cwd);
      const failure = await failureOf(check, place, { known_failing: run.journal.state.goal?.known_failing });
      if (failure !== undefined) failures.set(check, failure);
    }
    return failures;
  });
  const failing = [...failures.keys()];
  const passing = proposed.filter((check) => !failures.has(check));
  const dropped =
    passing.length > 0 &&
    `These pass on the work as it is, so they are no findings, and were dropped with their files: ${namesOf(passing)}`;
  if (failing.length === 0) return dropped || "";
  await refuseIfCopyIsInDoubt(run);

  const kept = filesOf(failing, passing, files);
  journal.record({
    type: "findings.added",
    // The same command again, after a kill or with a corrected file, is the same finding.
    checks: failing.filter((check) => !known.some(({ run }) => run === check.run)),
    again: known.filter(({ run }) => failing.some((check) => check.run === run)).map(({ name }) => name),
    files: kept.map(({ path }) => path),
    reason: proposal.reason,
    reference: await placeFiles(run, kept),
  });
  writeFiles(copy, kept);
  return paragraphs(
    "These are now findings. If one fails for the wrong reason, propose it again with a corrected file, or withdraw it:",
    ...failures.values(),
    dropped,
  );
}

/** A review may take back what it has just found, and what the worker disputes. */
export async function withdrawByReview(run: RunContext, { name, reason }: Withdrawal): Promise<string> {
  const { state } = run.journal;
  const open = [...(state.review?.found ?? []), ...(state.review?.disputed ?? [])];
  const candidates = liveFindings(state).filter((finding) => open.includes(finding.name));
  const finding = candidates.find((finding) => finding.name === name || finding.run === name);
  if (!finding)
    throw new Error(
      `"${name}" is not a finding that you can withdraw. Those are: ${namesOf(candidates) || "none"}.`,
    );
  await withdraw(run, finding, { by: "review", reason });
  return "It is withdrawn.";
}

export async function withdraw(
  run: RunContext,
  finding: Finding,
  withdrawal: NonNullable<Finding["withdrawal"]>,
): Promise<void> {
  const others = liveFindings(run.journal.state).filter(({ name }) => name !== finding.name);
  const commands = others.map(({ run }) => run);
  const isItsAlone = (path: string): boolean => isNamedIn([finding.run], path) && !isNamedIn(commands, path);
  const files = finding.files.filter(
    (path) => isItsAlone(path) || !others.some(({ files }) => files.includes(path)),
  );
  const reference = await placeFiles(run, [], files);
  run.journal.record({ type: "finding.withdrawn", name: finding.name, ...withdrawal, files, reference });
}

/** A file goes with the passing checks if only they name it. One that no command names may be a helper, and stays. */
function filesOf(
  failing: readonly Check[],
  passing: readonly Check[],
  files: readonly DraftFile[],
): DraftFile[] {
  const isRunBy = (checks: readonly Check[], path: string): boolean =>
    checks.some(({ run }) => isNamedIn([run ?? ""], path));
  const kept = files.filter(({ path }) => isRunBy(failing, path) || !isRunBy(passing, path));
  const sources = kept.map(({ content }) => content);
  return files.filter((file) => kept.includes(file) || isNamedIn(sources, file.path));
}

/** A failure in a copy may be the copy's fault. If the run learns only now that it can be, the reviewer is asked. */
async function refuseIfCopyIsInDoubt(run: RunContext): Promise<void> {
  if (run.journal.state.copyTrial === null) return;
  await holdTrial(run);
  if (run.journal.state.inPlace !== null)
    throw new Error(
      `Nothing was added. ${COPY_DIFFERS} If the work itself is at fault, make this call again.`,
    );
}

/** Such a check would fail for want of the file, whatever the worker did. */
function refuseStrayFiles({ run }: Check, reviewers: string, fresh: string): void {
  if (run?.includes(reviewers))
    throw new Error("Nothing was added: your copy will be removed, so use relative paths.");
  const words = run?.match(/[\w./-]+\.\w+/g) ?? [];
  const stray = words.find((word) => existsSync(join(reviewers, word)) && !existsSync(join(fresh, word)));
  if (stray && !run?.includes(`> ${stray}`))
    throw new Error(
      `Nothing was added: ${stray} is only in your copy. Give it in "files", or have a file there make it.`,
    );
}

function namesOf(named: readonly { name: string }[]): string {
  return someOf(
    named.map(({ name }) => `"${name}"`),
    20,
  );
}
