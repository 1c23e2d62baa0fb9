import { fingerprint } from "../schema/events/fingerprint.ts";
import { someOf } from "../util/format.ts";
import type { Evaluation } from "./evaluate.ts";
import { matchTests } from "./match-tests.ts";
import type { TestReport } from "./reports/report.ts";

const COMPARED_LINES = 8;

/** After a folder's path: the rest of a longer name, or the way to an installed program, which works where it is run. */
const HARMLESS = /^([\w.-]|\/(\.?venv|node_modules)\/)/;

/** Whether a command reaches into the workspace by its absolute path, and so would do that from a copy too. */
export function namesWorkspace(command: string | null | undefined, workspace: string): boolean {
  const pieces = (command ?? "").split(workspace);
  return pieces
    .slice(1)
    .some((after, index) => !HARMLESS.test(after) && !/[\w.~]$/.test(pieces[index] ?? ""));
}

/** As much of an evaluation as it takes to compare it with one from a copy. */
export interface Outcome extends Pick<Evaluation, "check" | "history" | "result"> {
  seen: Pick<Evaluation["seen"], "exitCode" | "output"> & { report?: Pick<TestReport, "loadErrors"> };
}

export function outcomeOf({ check, history, result, seen }: Evaluation): Outcome {
  const output = seen.output.trim().split("\n").slice(-COMPARED_LINES).join("\n");
  const report = seen.report && { loadErrors: seen.report.loadErrors };
  return { check, history, result, seen: { exitCode: seen.exitCode, output, report } };
}

/** How a check did worse in a copy of the starting tree than in place, if it did. Then a copy cannot prove it. */
export function howCopyDiffers(
  inPlace: Outcome,
  inCopy: Evaluation,
  folders: readonly string[],
): string | undefined {
  const { check, history, result } = inPlace;
  if (inCopy.result.passed) return undefined;
  const copied = matchTests(inCopy.history.tests, history.tests, () => false);
  const worse = history.tests.filter((test) => {
    const { status, flaky } = test;
    const there = copied.get(test)?.status ?? "missing";
    return status !== "skipped" && there !== status && there !== "passed" && !(flaky && there === "failed");
  });
  if (worse.length > 0)
    return `${someOf(
      worse.map(({ id }) => id),
      2,
    )} did worse in a copy of the starting files`;
  if (inCopy.history.tests.length > 0 && (!result.passed || inCopy.result.tests?.flaky)) return undefined;
  if (inCopy.result.metric && result.metric) return undefined;

  // With no tests to compare, only the output can show that it fails for the same reason.
  const said = ({ seen }: Outcome): string => {
    const text =
      seen.report?.loadErrors.map(({ file, message }) => `${file} ${message}`).join("\n") ||
      seen.output.trim().split("\n").slice(-COMPARED_LINES).join("\n");
    return `${seen.exitCode} ${fingerprint(folders.reduce((rest, folder) => rest.replaceAll(folder, ""), text).replace(/\d+/g, ""))}`;
  };
  return said(inPlace) === said(inCopy)
    ? undefined
    : `"${check.name}" gave another result in a copy of the starting files`;
}
