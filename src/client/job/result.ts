import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { type Receipt, readReceipt } from "../../checks/receipt.ts";
import type { Job } from "../../schema/batch/job.ts";
import { parseVersioned, versioned } from "../../schema/batch/versioned.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { writeAtomically } from "../../util/atomic-file.ts";
import { UsageError, unlessMissing } from "../../util/errors.ts";
import { someOf } from "../../util/format.ts";
import { STAND_IN } from "../../workspace/commits.ts";
import { Git } from "../../workspace/git.ts";
import { OWN_FOLDER } from "../../workspace/paths.ts";
import { uncommittedWork } from "../../workspace/tracking/commits.ts";
import { finishMerge } from "./merge.ts";

/** In the run's folder: the results that it has written. Only these count as delivered, whatever a branch is called. */
const RESULTS = "results.json";
/** `git fast-import` commits to a ref. One that is reset at the end is never written. */
const DRAFT = "refs/untildone/draft";

/** Gives a run's report, in Markdown. */
export type WriteReport = (run: string) => Promise<string>;

export function resultsOf(folder: RunFolder): string[] {
  const text = unlessMissing(() => readFileSync(folder.file(RESULTS), "utf8"));
  return text ? parseVersioned<{ commits: string[] }>(text, folder.file(RESULTS)).commits : [];
}

/**
 * Writes a proven run's result: its commits, one that adds the receipt and the report, and one that takes
 * them out again. So they go wherever the branch goes, and its tip has the proven files and no others.
 */
export async function writeResult(
  job: Job,
  folder: RunFolder,
  state: RunState,
  writeReport: WriteReport,
): Promise<string> {
  const receipt = readReceipt(folder.file("receipt.json"));
  const { commit: lacking, leftOut } = await uncommittedWork(folder, state, receipt.tree);
  if (leftOut.length > 0) {
    throw new UsageError(
      `The goal is met, but with changes inside another repository, which no branch can hold: ${someOf(leftOut)}. They are in ${state.workspace}.`,
    );
  }
  const git = new Git(state.worktree?.root ?? state.workspace);
  const [report, committer] = await Promise.all([
    writeReport(folder.id),
    git.ask(["var", "GIT_COMMITTER_IDENT"]),
  ]);
  const proven = lacking ?? "HEAD^0";
  const tip = job.merge ? await finishMerge(git, proven, job.merge, folder) : proven;
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
  const commit = (mark: number, message: string): string =>
    `commit ${DRAFT}\nmark :${mark}\ncommitter ${committer ?? nobodyNow()}\n${data(`${message}\n`)}`;
  const files = Object.entries({
    [`${OWN_FOLDER}/receipt.json`]: `${JSON.stringify(withoutHiddenChecks(receipt), null, 2)}\n`,
    [`${OWN_FOLDER}/report.md`]: report,
  });
  // One process, where an index would take seven.
  const script = [
    commit(1, `Add the receipt and report of ${job.name}`),
    `from ${tip}`,
    ...files.map(([path, content]) => `M 100644 inline ${path}\n${data(content)}`),
    commit(
      2,
      `Leave the files of ${job.name} as they were proven\n\nThe commit before has the receipt and the report.`,
    ),
    ...files.map(([path]) => `D ${path}`),
    `\nget-mark :2\nreset ${DRAFT}\n\ndone\n`,
  ];
  const result = await git.text(
    ["fast-import", "--quiet", "--done"],
    Readable.from([Buffer.from(script.join("\n"))]),
  );
  writeAtomically(folder.file(RESULTS), versioned({ commits: [...resultsOf(folder), result] }));
  return result;
}

function nobodyNow(): string {
  return `${STAND_IN.name} <${STAND_IN.email}> ${Math.floor(Date.now() / 1000)} +0000`;
}

/** The model of a job that builds on this one can read the branch. */
function withoutHiddenChecks(receipt: Receipt): Receipt {
  const hidden = new Set(receipt.goal.checks.filter(({ hidden }) => hidden).map(({ name }) => name));
  if (hidden.size === 0) return receipt;
  const isShown = ({ name }: { name: string }): boolean => !hidden.has(name);
  return {
    ...receipt,
    goal: { ...receipt.goal, checks: receipt.goal.checks.filter(isShown) },
    results: receipt.results.filter(isShown),
    weaknesses: [
      ...receipt.weaknesses,
      "Hidden checks passed too. This copy of the receipt leaves them out.",
    ],
  };
}
