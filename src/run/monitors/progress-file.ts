import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { paragraphs } from "../../agent/template.ts";
import { attemptTable } from "../../schema/attempt-wording.ts";
import type { Item } from "../../schema/fold/goal.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { statusOf } from "../../schema/status.ts";
import { budgetText, planText, spentText } from "../../schema/wording.ts";
import type { Journal } from "../../store/journal.ts";
import { warnOf } from "../../store/warn.ts";
import { writeAtomically } from "../../util/atomic-file.ts";
import { messageOf, UsageError, unlessMissing } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import { printable } from "../../util/printable.ts";
import { OWN_FOLDER, resolveInside } from "../../workspace/paths.ts";
import { textOf } from "../../workspace/repository.ts";

export const DEFAULT_PROGRESS_FILE = join(OWN_FOLDER, "PROGRESS.md");

const HEADING = /^# Run (\w+)\n\nWritten by untildone /;
const STEP_DELAY_MS = 200;
const STEP_EVENT = /^(request|reply|tool|file)\./;

/** Keeps the progress file current until the run ends. Steps can come by the hundred a second, so they share a write. */
export function keepProgressFile(journal: Journal): void {
  let timer: NodeJS.Timeout | undefined;
  const write = (): void => {
    clearTimeout(timer);
    timer = undefined;
    // Only a view of the journal. If this fails, the next event tries again.
    writeProgressFile(journal.state);
  };
  const failure = journal.state.settings.progress && writeProgressFile(journal.state);
  if (failure) warnOf(journal)(`The --progress file cannot be written: ${failure}`);
  journal.subscribe(({ type }) => {
    if (STEP_EVENT.test(type)) timer ??= setTimeout(write, STEP_DELAY_MS).unref();
    else write();
  });
}

/** The run that wrote this file, if one did. */
export function runOfProgressFile(path: string): string | undefined {
  return textOf(path).match(HEADING)?.[1];
}

/** Throws if `--progress` names a file with content that we did not write. No snapshot would hold a copy of it. */
export function refuseForeignProgressFile(workspace: string, { progress }: Settings): void {
  if (progress === undefined) return;
  const path = resolve(workspace, progress);
  const stats = unlessMissing(() => statSync(path));
  if (stats?.isFile() && stats.size > 0 && runOfProgressFile(path) === undefined)
    throw new UsageError(
      `--progress would overwrite ${path}, which untildone did not write. Give --progress another path, or move that file.`,
    );
}

function progressPath({ workspace, settings }: RunState): string {
  return resolve(workspace, settings.progress ?? DEFAULT_PROGRESS_FILE);
}

/** Gives what went wrong, if anything. */
function writeProgressFile(state: RunState): string | undefined {
  try {
    if (!existsSync(state.workspace)) return undefined;
    refuseForeignProgressFile(state.workspace, state.settings);
    if (state.settings.progress === undefined) {
      const folder = resolveInside(state.workspace, OWN_FOLDER);
      mkdirSync(folder, { recursive: true });
      if (!existsSync(join(folder, ".gitignore")))
        writeFileSync(join(folder, ".gitignore"), "*\n", { flag: "wx" });
    }
    mkdirSync(dirname(progressPath(state)), { recursive: true });
    writeAtomically(progressPath(state), maskSecrets(printable(progressText(state))), { durable: false });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function progressText(state: RunState): string {
  const { id, goal, latest, ending, waiting, rounds } = state;
  const part = (title: string, body: string): string => body && `## ${title}\n\n${body}`;
  const detail =
    ending?.reason ??
    (waiting ? `${waiting.reason} (until ${waiting.until})` : state.race ? "attempts" : state.phase);
  const checks = (goal?.checks ?? []).map(({ name }) => {
    const result = latest?.results.find((result) => result.name === name);
    return `- [${result?.passed ? "x" : " "}] ${oneLine(name, 500)}: ${oneLine(result?.summary ?? "not run yet", 500)}`;
  });
  const earlier = (rounds[0]?.round ?? 1) > 1 ? [`- Earlier rounds: \`untildone log ${id}\``] : [];
  return `${paragraphs(
    `# Run ${id}`,
    `Written by untildone at ${state.time}. Editing it changes nothing.`,
    part("Goal", goal?.objective ?? ""),
    part("Status", `**${statusOf(state)}**: ${quoteAfterFirstLine(detail)}`),
    part("Attempts", markdownTable(attemptTable(state))),
    part(state.race ? "Checks before the attempts" : "Checks", checks.join("\n")),
    part("Items", state.items.map(itemRow).join("\n")),
    part(
      "Plan",
      planText(
        state.plan.map((step) => ({
          ...step,
          text: oneLine(step.text, 500),
          question: step.question && oneLine(step.question, 500),
        })),
      ),
    ),
    part(
      "Rounds",
      [...earlier, ...rounds.map(({ round, summary }) => `- Round ${round}: ${oneLine(summary, 500)}`)].join(
        "\n",
      ),
    ),
    part("The model's notes", state.notes && `> ${quoteAfterFirstLine(state.notes)}`),
    part("Spent", `${spentText(state.spent)}. Budget: ${budgetText(state.budget)}.`),
    part("Next", ending ? `\`${ending.next}\`` : `If it stops, resume with \`untildone resume ${id}\`.`),
  )}\n`;
}

function markdownTable([head, ...rows]: string[][]): string {
  if (!head) return "";
  return [head, head.map(() => "---"), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replace(/[\\|]/g, "\\$&")).join(" | ")} |`)
    .join("\n");
}

function itemRow({ text, status, question }: Item): string {
  return `- [${status === "proven" ? "x" : " "}] ${oneLine(text)}: ${status}${question ? ` (${oneLine(question, 300)})` : ""}`;
}

/** Words of the model's or of a command must not pass for a heading or a status of ours. */
function quoteAfterFirstLine(text: string): string {
  return text.replaceAll("\n", "\n> ");
}
