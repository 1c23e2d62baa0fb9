import { existsSync } from "node:fs";
import { join } from "node:path";
import { strictContext } from "../../checks/change-context.ts";
import { type CopyOrder, makeCopy, surveyAgain, surveyStart } from "../../checks/copy/copy.ts";
import { evaluate } from "../../checks/evaluate.ts";
import type { Ledger } from "../../checks/ledger.ts";
import type { Receipt } from "../../checks/receipt.ts";
import { shellFor } from "../../run/shell.ts";
import type { CheckResult } from "../../schema/events/verification.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { loadRun } from "../../store/checkpoint.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { loadSettings } from "../../store/settings/load.ts";
import { UsageError } from "../../util/errors.ts";
import { someOf } from "../../util/format.ts";
import { isLocked } from "../../util/lock.ts";
import { Snapshots } from "../../workspace/snapshots.ts";
import { snapshotsOf } from "../../workspace/tracking/files.ts";

export interface Rechecked {
  passed: boolean;
  reason: string;
  results: CheckResult[];
}

/** Holds the files in `workspace` against a receipt, and runs its checks again, with no model. */
export async function recheck(
  receipt: Receipt,
  workspace: string,
  warn: (message: string) => void,
): Promise<Rechecked> {
  const unrunnable = receipt.goal.checks.find(({ run }) => run === null);
  if (unrunnable)
    throw new UsageError(
      `The check "${unrunnable.name}" is a function, so only its program can run it, with resumeRun.`,
    );

  const run = ownRun(receipt, workspace);
  const settings = run?.settings ?? (await loadSettings(workspace, {}));
  const shell = await shellFor({ workspace, settings, goal: receipt.goal }, warn);
  try {
    const own = run && snapshotsOf(run);
    const snapshots = own ?? new Snapshots(join(shell.temp, "snapshots.git"), workspace);
    const tree = await snapshots.take();
    if (tree !== receipt.tree) {
      const paths = own ? `: ${someOf((await own.changes(receipt.tree, tree)).map(({ path }) => path))}` : "";
      const advice = own ? ` To prove them as they are now: untildone resume ${receipt.run}` : "";
      const reason = `The files differ from those that were proven${paths}.${advice}`;
      return { passed: false, reason, results: [] };
    }
    return await runChecksOf(receipt, {
      workspace,
      snapshots,
      tree,
      shell,
      onDisk: tree,
      inPlace: receipt.proof.where === "in place",
    });
  } finally {
    await shell.close();
  }
}

interface Site extends Pick<CopyOrder, "workspace" | "snapshots" | "tree" | "shell"> {
  /** The visible checks run in the workspace, and not in a fresh copy of `tree`. */
  inPlace: boolean;
  /** The workspace's own snapshot. Whatever that lacks is an ignored file, which a copy reuses. */
  onDisk: string;
}

/** Runs a receipt's checks. Every test that it lists as passed must pass again. */
export async function runChecksOf(
  receipt: Receipt,
  { shell, inPlace, onDisk, ...site }: Site,
): Promise<Rechecked> {
  const { checks, setup } = receipt.goal;
  const { signal } = new AbortController();
  const isCopied = (check: { hidden?: boolean }): boolean => check.hidden === true || !inPlace;
  const start = await surveyAgain({ ...site, tree: onDisk }, await surveyStart(site), 0);
  const copy = checks.some(isCopied) ? await makeCopy({ ...site, start, setup, shell, signal }) : undefined;
  if (copy?.failure)
    return { passed: false, reason: `A fresh copy could not be set up:\n${copy.failure}`, results: [] };

  const results: CheckResult[] = [];
  for (const check of checks) {
    const { path: cwd, env } = copy && isCopied(check) ? copy : { path: site.workspace, env: {} };
    const place = { cwd, env, shell, signal, functions: {} };
    const evaluations = await evaluate([check], {
      place,
      ledger: ledgerIn(receipt),
      changeContext: () => strictContext(cwd, receipt.goal.known_failing),
      digestBytes: 4000,
    });
    results.push(...evaluations.map(({ result }) => result));
  }
  await copy?.dispose();
  const passed = results.every((result) => result.passed);
  return {
    passed,
    reason: passed ? "The files are those that were proven, and every check passes again." : "A check fails.",
    results,
  };
}

/** The run itself knows its settings and what was ignored at its start, and can say which files differ. */
function ownRun({ run, workspace: proven }: Receipt, workspace: string): RunState | undefined {
  const folder = new RunFolder(run);
  const isUsable =
    /^\w+$/.test(run) && proven === workspace && existsSync(folder.journal) && !isLocked(folder.lock);
  return isUsable ? loadRun(folder).state : undefined;
}

function ledgerIn({ goal, results, tree }: Receipt): Ledger {
  const rolls = results.map(({ name, tests }) => {
    const passed = tests.filter(({ status }) => status === "passed");
    const command = goal.checks.find((check) => check.name === name)?.run ?? null;
    return [
      name,
      {
        command,
        owed: [],
        tests: passed.map(({ id, generated }) => ({
          id,
          title: id,
          ...(generated && { ...generated, generated: true }),
          status: "passed",
          start: "passed",
          required: true,
          flaky: false,
        })),
      },
    ];
  });
  return { tree, rolls: Object.fromEntries(rolls) };
}
