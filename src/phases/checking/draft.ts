import { paragraphs } from "../../agent/template.ts";
import { whyCannotStart } from "../../checks/cannot-start.ts";
import { namesWorkspace } from "../../checks/copy-serves.ts";
import { runCheck } from "../../checks/run-check.ts";
import { excerpt } from "../../process/excerpt.ts";
import { hasOwnChecks } from "../../schema/fold/goal.ts";
import { completeChecks } from "../../schema/goal/given-checks.ts";
import type { Check } from "../../schema/goal/goal.ts";
import type { Proposal } from "../../tools/propose-checks.ts";
import { askApproval } from "../approvals/approvals.ts";
import type { RunContext } from "../context.ts";
import { refusalOfCommand } from "../permissions/permits.ts";
import { admitFiles, type DraftFile, placeFiles, writeFiles } from "./draft-files.ts";
import { inCopy } from "./run-checks.ts";

const OUTPUT_BYTES = 800;

/** Takes the model's checks if they fail on the starting snapshot, and protects them. Throws the reason if not. */
export async function draftChecks(run: RunContext, proposal: Proposal): Promise<string> {
  const { journal } = run;
  const { state } = journal;
  const { goal, item, reference, startTree } = state;
  if (!goal || !reference || !startTree) throw new Error("There is no baseline yet.");
  if (state.stage !== "planning") {
    journal.record({ type: "plan.requested" });
    throw new Error(
      "Checks are drafted while planning. Reply without calling a tool, and you will be asked to plan again.",
    );
  }
  const { reason } = proposal;
  if (hasOwnChecks(state) && state.turnEnd !== null && !reason)
    throw new Error("Give the reason why your earlier draft is faulty.");

  const files = await admitFiles(run, reference, proposal.files ?? []);
  const others = goal.checks.filter((check) => check.by !== "model" || check.item !== item?.index);
  const checks = completeChecks(proposal.checks, "model", others).map((check) => ({
    ...check,
    item: item?.index,
  }));
  if (checks.some((check) => namesWorkspace(check.run, run.workspace)))
    throw new Error("Checks also run in a copy of the workspace, so use relative paths in their commands.");
  await seekApproval(run, checks, files);
  const failures = await failuresAtStart(run, item?.tree ?? startTree, checks, files);

  journal.record({
    type: "checks.drafted",
    checks,
    files: files.map(({ path }) => path),
    reason,
    reference: await placeFiles(run, files, { reference, startTree }),
  });
  return paragraphs(
    "The checks are added, and their files are now protected. Make sure that they fail for the right reason:",
    ...failures,
  );
}

/** Drafts are the model's commands and files, so they are asked about before they are so much as tried. */
async function seekApproval(
  run: RunContext,
  checks: readonly Check[],
  files: readonly DraftFile[],
): Promise<void> {
  const { yes, mode = "auto" } = run.journal.state.settings;
  const commands = checks.map(({ run }) => run ?? "");
  for (const command of commands) {
    const refusal = await refusalOfCommand(run, command);
    if (refusal) throw new Error(refusal);
  }
  if (yes) return;
  const detail = paragraphs(
    commands.map((command) => `$ ${command}`).join("\n"),
    ...files.map(({ path, content }) => `${path}:\n${content}`),
  );
  if (mode === "auto" && !run.audience.isPresent) return;
  const answer = await askApproval(run, { subject: "add these checks to the goal", detail });
  if (answer === "denied") throw new Error("The user did not accept these checks.");
  if (answer === "unattended" && mode !== "auto")
    throw new Error(`In the mode ${mode} checks need approval, and nobody was there to give it.`);
}

function failuresAtStart(
  run: RunContext,
  tree: string,
  checks: readonly Check[],
  files: readonly DraftFile[],
): Promise<string[]> {
  return inCopy(run, tree, run.working, async (place) => {
    writeFiles(place.cwd, files);
    const failures: string[] = [];
    for (const check of checks) {
      const { exitCode, output, report } = await runCheck(check, place);
      const refuse = (why: string): Error => new Error(`Nothing was added: "${check.name}" ${why}`);
      if (exitCode === 0 && !report?.tests.some(({ status }) => status === "failed")) {
        throw refuse(
          "passes before any work is done, so it would prove nothing. Test behaviour that is not there yet.",
        );
      }
      // A program of the project's that does not exist yet is a fair way to fail.
      const why = whyCannotStart(exitCode, output);
      if (why && !why.includes("./")) throw refuse(`cannot start: ${why}`);
      failures.push(`${check.name}:\n${excerpt(output.trim(), OUTPUT_BYTES)}`);
    }
    return failures;
  });
}
