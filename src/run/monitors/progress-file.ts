import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { paragraphs } from "../../agent/template.ts";
import type { Item } from "../../schema/fold/goal.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { statusOf } from "../../schema/status.ts";
import { budgetText, planText, spentText } from "../../schema/wording.ts";
import type { Journal } from "../../store/journal.ts";
import { warnOf } from "../../store/warn.ts";
import { writeAtomically } from "../../util/atomic-file.ts";
import { messageOf } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import { OWN_FOLDER, resolveInside } from "../../workspace/paths.ts";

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

function progressPath({ workspace, settings }: RunState): string {
  return resolve(workspace, settings.progress ?? join(OWN_FOLDER, "PROGRESS.md"));
}

/** Gives what went wrong, if anything. */
function writeProgressFile(state: RunState): string | undefined {
  try {
    if (!existsSync(state.workspace)) return undefined;
    if (state.settings.progress === undefined) {
      const folder = resolveInside(state.workspace, OWN_FOLDER);
      mkdirSync(folder, { recursive: true });
      if (!existsSync(join(folder, ".gitignore")))
        writeFileSync(join(folder, ".gitignore"), "*\n", { flag: "wx" });
    }
    mkdirSync(dirname(progressPath(state)), { recursive: true });
    writeAtomically(progressPath(state), maskSecrets(progressText(state)), { durable: false });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function progressText(state: RunState): string {
  const { id, goal, latest, ending, waiting, rounds } = state;
  const part = (title: string, body: string): string => body && `## ${title}\n\n${body}`;
  const detail = ending?.reason ?? (waiting ? `${waiting.reason} (until ${waiting.until})` : state.phase);
  const checks = (goal?.checks ?? []).map(({ name }) => {
    const result = latest?.results.find((result) => result.name === name);
    return `- [${result?.passed ? "x" : " "}] ${name}: ${result?.summary ?? "not run yet"}`;
  });
  const earlier = (rounds[0]?.round ?? 1) > 1 ? [`- Earlier rounds: \`untildone log ${id}\``] : [];
  return `${paragraphs(
    `# Run ${id}`,
    `Written by untildone at ${state.time}. Editing it changes nothing.`,
    part("Goal", goal?.objective ?? ""),
    part("Status", `**${statusOf(state)}**: ${detail}`),
    part("Checks", checks.join("\n")),
    part("Items", state.items.map(itemRow).join("\n")),
    part("Plan", planText(state.plan)),
    part(
      "Rounds",
      [...earlier, ...rounds.map(({ round, summary }) => `- Round ${round}: ${summary}`)].join("\n"),
    ),
    part("The model's notes", state.notes),
    part("Spent", `${spentText(state.spent)}. Budget: ${budgetText(state.budget)}.`),
    part("Next", ending ? `\`${ending.next}\`` : `If it stops, resume with \`untildone resume ${id}\`.`),
  )}\n`;
}

function itemRow({ text, status, question }: Item): string {
  return `- [${status === "proven" ? "x" : " "}] ${oneLine(text)}: ${status}${question ? ` (${oneLine(question, 300)})` : ""}`;
}
