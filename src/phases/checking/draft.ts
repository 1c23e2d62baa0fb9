import { basename, normalize } from "node:path";
import { paragraphs } from "../../agent/template.ts";
import { whyCannotStart } from "../../checks/cannot-start.ts";
import { isKnownFailing } from "../../checks/change-context.ts";
import { namesWorkspace } from "../../checks/copy-serves.ts";
import { detectCommands } from "../../checks/detect.ts";
import { type Place, runCheck } from "../../checks/run-check.ts";
import { anyRunners } from "../../checks/runners/list.ts";
import { excerpt } from "../../process/excerpt.ts";
import { isOwnCheck, ownDrafts } from "../../schema/fold/goal.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { completeChecks } from "../../schema/goal/given-checks.ts";
import type { Check, Goal } from "../../schema/goal/goal.ts";
import type { Proposal } from "../../tools/propose-checks.ts";
import { someOf } from "../../util/format.ts";
import { askApproval } from "../approvals/approvals.ts";
import type { RunContext } from "../context.ts";
import { refusalOfCommand } from "../permissions/permits.ts";
import {
  admitFiles,
  baselineTrees,
  type DraftFile,
  isNamedIn,
  placeFiles,
  writeFiles,
} from "./draft-files.ts";
import { sealProtected } from "./protect.ts";
import { checksOf, inCopy } from "./run-checks.ts";

const OUTPUT_BYTES = 800;
/** A suite that takes longer is not run only to learn whether it finds a draft. */
const QUICK_SUITE_SECONDS = 120;

/**
 * Takes the worker's checks, in place of its earlier ones, if they fail on the files from before the work. Their
 * files are then protected. Throws the reason if not.
 */
export async function draftChecks(run: RunContext, proposal: Proposal): Promise<string> {
  const { journal } = run;
  const { state } = journal;
  const { goal, item, drafts } = state;
  const others = goal?.checks.filter((check) => !isOwnCheck(state, check));
  if (journal.state.attempt && !journal.state.item)
    throw new Error("Several attempts share this goal's checks, so one of them cannot change those.");
  // Only the files of an earlier check may be new. The user's own command is added, so that a draft binds in it.
  const unknown = proposal.checks.filter(
    ({ run }) => !others?.some((check) => check.run === run && check.drafted_in),
  );
  const checks = completeChecks(unknown, "model", others).map((check) => ({
    ...check,
    item: item?.index,
  }));
  const proposed = completeChecks(proposal.checks, "model");
  // A follow-up may outdate a test that was drafted for the work before it.
  const outdated = drafts.flatMap(({ path, drafted_in }) => (drafted_in === "earlier request" ? path : []));
  // A new project's manifest may come with its first tests, but the work has to go on changing it.
  const manifests = goal?.new_project
    ? (proposal.files ?? []).map(({ path }) => normalize(path)).filter(isManifest)
    : [];
  const given = await admitFiles(run, proposal.files ?? [], [...ownDrafts(state), ...outdated, ...manifests]);
  const files = [...given, ...(await stillUsed(run, proposed, given))];
  await permitChecks(run, proposed, given, { asksInAuto: true });
  const results = await tryDraft(run, proposed, files);

  const paths = files.map(({ path }) => path).filter((path) => !manifests.includes(path));
  const dropped = ownDrafts(state).filter((path) => !paths.includes(path));
  const reference = await placeFiles(run, given, dropped);
  journal.record({ type: "checks.drafted", checks, files: paths, reason: proposal.reason, reference });
  if (state.stage === "acting") await sealProtected(run);
  return paragraphs(
    "The checks are added, and their files are now protected. If one fails for the wrong reason, call propose_checks again.",
    ...results,
    dropped.length > 0 && `These files of your earlier draft were removed: ${someOf(dropped)}`,
  );
}

/** A new project that has no check yet gets its own test command as one, once the work has given it one. */
export function adoptTestCommand({ journal, workspace }: RunContext): void {
  const { goal, reference, item } = journal.state;
  if (!goal?.new_project || goal.checks.length > 0 || reference === null) return;
  const found = detectCommands(workspace, "tests").map((run) => ({ run }));
  if (found.length === 0) return;
  const checks = completeChecks(found, "model").map((check) => ({
    ...check,
    item: item?.index,
  }));
  journal.record({ type: "checks.drafted", checks, files: [], reference });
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
export async function failureOf(
  check: Check,
  place: Place,
  goal: Pick<Goal, "new_project" | "known_failing"> | null,
): Promise<string | undefined> {
  const { exitCode, output, report } = await runCheck(check, place);
  const failing = (report?.tests ?? []).filter(({ status }) => status === "failed");
  const failed = failing.filter((test) => !isKnownFailing(test, goal?.known_failing));
  const isExcused = failing.length > 0 && report?.loadErrors.length === 0;
  if (failed.length === 0 && (exitCode === 0 || isExcused)) return undefined;
  // A program of the project's that does not exist yet is a fair way to fail.
  const why = whyCannotStart(exitCode, output, goal?.new_project);
  if (why && !why.includes("./")) throw new Error(`Nothing was added: "${check.name}" cannot start: ${why}`);
  const details =
    failed.map(({ title, message = "" }) => `- ${title}: ${message.trim()}`).join("\n") || output.trim();
  return `${check.name}:\n${excerpt(details, OUTPUT_BYTES) || `exit code ${exitCode}, and no output`}`;
}

function isManifest(path: string): boolean {
  return anyRunners(({ manifests }) => manifests).test(basename(path));
}

/** The files of the earlier draft that the new one names and does not give again. */
async function stillUsed(
  run: RunContext,
  checks: readonly Check[],
  given: readonly DraftFile[],
): Promise<DraftFile[]> {
  const texts = [...checks.map(({ run }) => run ?? ""), ...given.map(({ content }) => content)];
  const earlier = ownDrafts(run.journal.state).filter((path) => !given.some((file) => file.path === path));
  const files: DraftFile[] = [];
  for (const path of earlier.filter((path) => given.length === 0 || isNamedIn(texts, path))) {
    const content = await run.snapshots.read(baselineTrees(run).reference, path);
    if (content) files.push({ path, content: content.toString() });
  }
  return files;
}

/** Gives how each check fails before the work, and any warning. */
function tryDraft(run: RunContext, checks: readonly Check[], files: readonly DraftFile[]): Promise<string[]> {
  const { state } = run.journal;
  const before = state.item?.tree ?? state.followUpTree ?? baselineTrees(run).startTree;
  return inCopy(run, before, run.working, async (place) => {
    writeFiles(place.cwd, files);
    const results: string[] = [];
    for (const check of checks) {
      const failure = await failureOf(check, place, state.goal);
      if (failure === undefined) {
        throw new Error(
          `Nothing was added: "${check.name}" passes before any work is done, so it would prove nothing. Test behaviour that is not there yet.`,
        );
      }
      results.push(failure);
    }
    const isOnlyOld = files.every(({ path }) => state.drafts.some((draft) => draft.path === path));
    return isOnlyOld ? results : [...results, ...(await overlookedBySuite(state, checks, place))];
  });
}

/** A test that the project's own command does not run is never run again once the goal is met. */
async function overlookedBySuite(
  state: RunState,
  drafted: readonly Check[],
  place: Place,
): Promise<string[]> {
  const before = state.item?.results ?? state.baseline?.results ?? [];
  const suites = checksOf(state, "visible").flatMap((check) => {
    const { tests, seconds = 0 } = before.find(({ name }) => name === check.name) ?? {};
    return check.by !== "model" && tests ? { check, tests, seconds } : [];
  });
  const isDrafted = ({ run }: Check): boolean => drafted.some((check) => check.run === run);
  if (
    suites.length === 0 ||
    suites.some(({ check, seconds }) => isDrafted(check) || seconds > QUICK_SUITE_SECONDS)
  )
    return [];
  for (const { check, tests } of suites) {
    const now = (await runCheck(check, place)).report?.tests ?? [];
    const failed = now.filter(({ status }) => status === "failed").length;
    if (now.length !== tests.passed + tests.failed + tests.skipped || failed !== tests.failed) return [];
  }
  return [
    `Warning: ${suites.map(({ check }) => check.run).join(" and ")} does not find your new files, so nobody would run them after this goal. If they are tests, call propose_checks again with them named and placed as the project's other tests are.`,
  ];
}
