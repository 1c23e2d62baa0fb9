import { tell } from "../../agent/tell.ts";
import { paragraphs } from "../../agent/template.ts";
import { pathsNamedIn } from "../../checks/protection/mentions.ts";
import { isReviewOn } from "../../machine/review-rules.ts";
import { someOf } from "../../util/format.ts";
import { askToChange } from "../approvals/ask-to-change.ts";
import { protectionOf } from "../checking/protect.ts";
import type { RunContext } from "../context.ts";

const NAMED = 8;

/** Tells the model what is protected and what may change, the first time and whenever that is no longer so. */
export async function describeProtection(run: RunContext): Promise<void> {
  const { journal } = run;
  const { goal, freed, protectionBrief } = journal.state;
  const protection = await protectionOf(run);
  if (!goal || !protection) return;
  const files = protection.protectedPaths().filter((path) => protection.guardOf(path) === "review");
  const free = [...goal.allow_edit, ...freed];
  const ruling = isReviewOn(journal.state)
    ? "Any other change to them is kept only if a review, after the round, finds that the goal calls for it."
    : "Any other change to them is kept only if the user allows it.";
  const brief = paragraphs(
    [
      `Protected: the existing tests, their fixtures, and the scripts and configuration that the checks use${files.length > 0 ? ` (${someOf(files, NAMED)})` : ""}.`,
      "You may add files, and add lines to these.",
      ruling,
      "A test or check that fails now must come to pass as it is written, unless the user frees it.",
      "To ask for that, call report_blocked and name the paths, as soon as you know.",
    ].join(" "),
    goal.protect.length > 0 && `Read-only, unless the user frees them: ${someOf(goal.protect, NAMED)}`,
    free.length > 0 && `The user lets you change, move and delete: ${someOf(free, 50)}`,
    Boolean(goal.known_failing?.length) &&
      `Tests that may go on failing, so leave them: ${someOf(goal.known_failing ?? [], 20)}`,
  );
  if (brief === protectionBrief) return;
  tell(journal, brief);
  journal.record({ type: "protection.described", brief });
}

/** A worker that has stopped to ask about protected files is answered at once, if the user is there. */
export async function askAboutBlocker(run: RunContext): Promise<void> {
  const { blocker } = run.journal.state;
  if (blocker === null) return;
  const paths = pathsNamedIn(blocker, (await protectionOf(run))?.guardedPaths() ?? [], run.workspace);
  if (paths.length > 0) await askToChange(run, { paths, reason: `The model says: ${blocker}`, waits: true });
}
