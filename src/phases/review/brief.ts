import { checksText } from "../../agent/briefs.ts";
import { workingSize } from "../../agent/context/size.ts";
import disputePrompt from "../../agent/prompts/review-dispute.md";
import findingsPrompt from "../../agent/prompts/review-findings.md";
import { fill, paragraphs, section } from "../../agent/template.ts";
import { asReviewed, stepsLeft } from "../../machine/review-rules.ts";
import { excerpt } from "../../process/excerpt.ts";
import { bytesFor } from "../../schema/events/tokens.ts";
import type { Finding, OpenReview } from "../../schema/fold/review.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { withoutHidden } from "../../schema/goal/hidden.ts";
import { plural, someOf } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import { baselineTrees } from "../checking/draft-files.ts";
import { checksOf } from "../checking/run-checks.ts";
import type { RunContext } from "../context.ts";
import { rulingText } from "../test-changes/ruling.ts";

/** Of the working size. The reviewer reads the rest in its copy. */
const DIFF_SHARE = 0.25;
/** A longer change to one file is a lock file or a build, which would push the work out of the diff. */
const MAX_LINES_OF_A_FILE = 1500;
const MAX_FILES_LISTED = 100;

// Not the run's own reason, which may name a hidden check.
export const COPY_DIFFERS =
  "This project does not work in a copy as it does in its own folder, so a command may fail for that reason alone. Make no finding of such a failure.";
const COPY_UNTRIED =
  "The checks ran in the project's own folder. If one that passed there fails in your copy, make no finding of it: that is looked into after your review.";

/** What a reviewer is told. Nothing in it is the worker's words, but for an objection that is addressed to it. */
export interface Brief {
  /** The part that a compaction puts back. */
  job: string;
  diff: string;
}

/** `isHidden` says which paths belong to hidden checks. */
export async function briefFor(
  run: RunContext,
  review: OpenReview,
  isHidden: (path: string) => boolean,
): Promise<Brief> {
  const state = asReviewed(run.journal.state);
  const job = paragraphs(
    section("What the user has said", state.said.join("\n\n")),
    checksText(state, { withHidden: false }),
    section("What earlier reviews found", earlierFindings(state, review)),
    review.seeks_findings && section("The table of requirements so far", tableText(state)),
    section("A dispute for you to settle", disputeText(state, review)),
    section("Changes to tests, for you to rule on", rulingText(state, review.rules_on)),
    review.seeks_findings && section("Your job", findingsPrompt.trim()),
    state.inPlace !== null && COPY_DIFFERS,
    state.copyTrial !== null && COPY_UNTRIED,
    `You have ${plural(stepsLeft(state), "step")} for this. A step is one reply, which may make several calls.`,
  );
  return { job, diff: await diffText(run, review, isHidden) };
}

async function diffText(
  run: RunContext,
  { tree, seq }: OpenReview,
  isHidden: (path: string) => boolean,
): Promise<string> {
  const { journal, snapshots, outputs } = run;
  const { startTree } = baselineTrees(run);
  const changed = (await snapshots.stat(startTree, tree)).filter(({ path }) => !isHidden(path));
  if (changed.length === 0) return section("What has changed since the start", "No file has changed.");

  const shown = changed.filter(({ added, removed }) => added + removed <= MAX_LINES_OF_A_FILE);
  const paths = shown.map(({ path }) => path);
  const secret = checksOf(journal.state, "hidden").flatMap(({ run }) => run ?? []);
  const patch = withoutHidden(secret, maskSecrets(await snapshots.diff(startTree, tree, paths)));
  const output = `diff-${seq}`;
  const cut = excerpt(patch, bytesFor(workingSize(journal.state) * DIFF_SHARE), output);
  if (cut !== patch) outputs.keep(output, patch);

  const files = changed.map(
    ({ path, added, removed }) =>
      `${path} (+${added} -${removed}${paths.includes(path) ? "" : ", not in the diff"})`,
  );
  return section(
    "What has changed since the start",
    paragraphs(someOf(files, MAX_FILES_LISTED), cut.trimEnd()),
  );
}

function earlierFindings({ findings }: RunState, { disputed }: OpenReview): string {
  return findings
    .filter(({ name }) => !disputed.includes(name))
    .map(
      (finding) =>
        `${describe(finding)}${finding.withdrawal ? ` It was withdrawn: ${finding.withdrawal.reason}` : ""}`,
    )
    .join("\n");
}

function tableText({ reviews }: RunState): string {
  return reviews.requirements
    .map(({ text, check }) => `- ${text}: ${check ? `"${check}"` : "not shown"}`)
    .join("\n");
}

function disputeText({ findings }: RunState, { disputed }: OpenReview): string {
  const open = findings.filter(({ name, status }) => status !== "withdrawn" && disputed.includes(name));
  if (open.length === 0) return "";
  return fill(disputePrompt, { findings: open.map(describe).join("\n"), objection: open[0]?.dispute ?? "" });
}

function describe({ name, files, reason }: Finding): string {
  return `- "${name}"${files.length > 0 ? `, in ${someOf(files)}` : ""}${reason ? `: ${reason}` : "."}`;
}
