import { paragraphs } from "../../agent/template.ts";
import { whyCannotStart } from "../../checks/cannot-start.ts";
import { namesWorkspace } from "../../checks/copy-serves.ts";
import { type Place, runCheck } from "../../checks/run-check.ts";
import { excerpt } from "../../process/excerpt.ts";
import { hasOwnChecks, isOwnCheck, ownDrafts } from "../../schema/fold/goal.ts";
import { completeChecks } from "../../schema/goal/given-checks.ts";
import type { Check } from "../../schema/goal/goal.ts";
import type { Proposal } from "../../tools/propose-checks.ts";
import { askApproval } from "../approvals/approvals.ts";
import type { RunContext } from "../context.ts";
import { refusalOfCommand } from "../permissions/permits.ts";
import { admitFiles, baselineTrees, type DraftFile, placeFiles, writeFiles } from "./draft-files.ts";
import { inCopy } from "./run-checks.ts";

const OUTPUT_BYTES = 800;

/** Takes the model's checks if they fail on the starting snapshot, and protects them. Throws the reason if not. */
export async function draftChecks(run: RunContext, proposal: Proposal): Promise<string> {
  const { journal } = run;
  const { state } = journal;
  const { goal, item } = state;
  if (state.stage !== "planning") {
    journal.record({ type: "plan.requested" });
    throw new Error(
      "Checks are drafted while planning. Reply without calling a tool, and you will be asked to plan again.",
    );
  }
  const { reason } = proposal;
  if (hasOwnChecks(state) && state.turnEnd !== null && !reason)
    throw new Error("Give the reason why your earlier draft is faulty.");

  const earlier = ownDrafts(state);
  const files = await admitFiles(run, proposal.files ?? [], earlier);
  const paths = files.map(({ path }) => path);
  const others = goal?.checks.filter((check) => !isOwnCheck(state, check));
  const checks = completeChecks(proposal.checks, "model", others).map((check) => ({
    ...check,
    item: item?.index,
  }));
  await permitChecks(run, checks, files, { asksInAuto: true });
  const failures = await failuresAtStart(run, item?.tree ?? baselineTrees(run).startTree, checks, files);

  const dropped = earlier.filter((path) => !paths.includes(path));
  const reference = await placeFiles(run, files, dropped);
  journal.record({ type: "checks.drafted", checks, files: paths, reason, reference });
  return paragraphs(
    "The checks are added, and their files are now protected. Make sure that they fail for the right reason:",
    ...failures,
  );
}

/** These are a model's commands and files, so the rules and the user have their say before they are even tried. */
export async function permitChecks(
  run: RunContext,
  checks: readonly Check[],
  files: readonly DraftFile[],
  { asksInAuto }: { asksInAuto: boolean },
): Promise<void> {
  const { yes, mode = "auto" } = run.journal.state.settings;
  const commands = checks.map(({ run }) => run ?? "");
  if (commands.some((command) => namesWorkspace(command, run.workspace)))
    throw new Error("Checks also run in a copy of the workspace, so use relative paths in their commands.");
  for (const command of commands) {
    const refusal = await refusalOfCommand(run, command);
    if (refusal) throw new Error(refusal);
  }
  if (yes || (mode === "auto" && !(asksInAuto && run.audience.isPresent))) return;
  const detail = paragraphs(
    commands.map((command) => `$ ${command}`).join("\n"),
    ...files.map(({ path, content }) => `${path}:\n${content}`),
  );
  const answer = await askApproval(run, { subject: "add these checks to the goal", detail });
  if (answer === "denied") throw new Error("The user did not accept these checks.");
  if (answer === "unattended" && mode !== "auto")
    throw new Error(`In the mode ${mode} checks need approval, and nobody was there to give it.`);
}

/** How a proposed check fails, for the model to read. Undefined if it passes. Throws if it cannot start. */
export async function failureOf(check: Check, place: Place): Promise<string | undefined> {
  const { exitCode, output, report } = await runCheck(check, place);
  if (exitCode === 0 && !report?.tests.some(({ status }) => status === "failed")) return undefined;
  // A program of the project's that does not exist yet is a fair way to fail.
  const why = whyCannotStart(exitCode, output);
  if (why && !why.includes("./")) throw new Error(`Nothing was added: "${check.name}" cannot start: ${why}`);
  return `${check.name}:\n${excerpt(output.trim(), OUTPUT_BYTES) || `exit code ${exitCode}, and no output`}`;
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
      const failure = await failureOf(check, place);
      if (failure === undefined) {
        throw new Error(
          `Nothing was added: "${check.name}" passes before any work is done, so it would prove nothing. Test behaviour that is not there yet.`,
        );
      }
      failures.push(failure);
    }
    return failures;
  });
}
